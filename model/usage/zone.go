package usage

import (
	"sort"
	"time"
)

// Zone is a time zone in a form that another host can use without knowing its name: the periods of its offsets, in order.
type Zone []ZonePeriod

// ZonePeriod is a time zone's offset from UTC from some time on. Both are in seconds.
type ZonePeriod struct {
	From   int64 `json:"from"`
	Offset int64 `json:"offset"`
}

// ZoneOf describes the zone of a time, from before any agent existed until a year after that time.
func ZoneOf(now time.Time) (zone Zone) {
	at := time.Date(2020, 1, 1, 0, 0, 0, 0, now.Location())
	for {
		_, offset := at.Zone()
		zone = append(zone, ZonePeriod{at.Unix(), int64(offset)})
		_, end := at.ZoneBounds()
		if !end.After(at) || end.After(now.AddDate(1, 0, 0)) {
			return zone
		}
		at = end
	}
}

const secondsInDay = 24 * 60 * 60

// day numbers the local day of a time.
func (z Zone) day(unixMilli int64) int64 {
	seconds := unixMilli / 1000
	if len(z) > 0 {
		after := sort.Search(len(z), func(i int) bool { return z[i].From > seconds })
		seconds += z[max(0, after-1)].Offset
	}
	return seconds / secondsInDay
}

func dateOf(day int64) string { return time.Unix(day*secondsInDay, 0).UTC().Format(time.DateOnly) }
