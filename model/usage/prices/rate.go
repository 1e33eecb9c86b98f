package prices

import (
	"cmp"
	"time"
)

// rate is a set of prices, with the conditions under which a call pays them.
type rate struct {
	Fast bool `json:"fast"`
	// From is the first day, in UTC, on which the rate applied.
	From day `json:"from"`
	// UTCMinutes are the start and the end of the part of each day in which it applies.
	UTCMinutes *[2]int `json:"utc_minutes"`
	// Above is a long-context threshold. A call whose prompt, cache included, is longer pays this rate for all its tokens.
	Above int64 `json:"above"`

	// These are dollars for a million tokens.
	Input        float64  `json:"input"`
	Output       float64  `json:"output"`
	CacheRead    *float64 `json:"cache_read"`
	CacheWrite   *float64 `json:"cache_write"`
	CacheWrite1h *float64 `json:"cache_write_1h"`
	// WebSearches is dollars for a thousand searches.
	WebSearches float64 `json:"web_searches"`
}

type day struct{ start time.Time }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *day) UnmarshalText(text []byte) (err error) {
	d.start, err = time.Parse(time.DateOnly, string(text))
	return err
}

func (r *rate) appliesTo(call *Call) bool {
	prompt := call.Input + call.CacheRead + call.CacheWrite + call.CacheWrite1h
	isLongEnough := r.Above == 0 || prompt > r.Above
	return r.Fast == call.Fast && isLongEnough && !call.Time.Before(r.From.start) && r.appliesAt(call.Time)
}

func (r *rate) appliesAt(at time.Time) bool {
	if r.UTCMinutes == nil {
		return true
	}
	const minutesInDay = 24 * 60
	hour, minute, _ := at.UTC().Clock()
	start, end := r.UTCMinutes[0], r.UTCMinutes[1]
	return (hour*60+minute-start+minutesInDay)%minutesInDay < (end-start+minutesInDay)%minutesInDay
}

// cost charges a kind of token that has no price of its own as the wider kind that it belongs to.
func (r *rate) cost(call *Call) float64 {
	cacheRead := cmp.Or(r.CacheRead, &r.Input)
	cacheWrite := cmp.Or(r.CacheWrite, &r.Input)
	cacheWrite1h := cmp.Or(r.CacheWrite1h, cacheWrite)
	tokens := float64(call.Input)*r.Input + float64(call.Output)*r.Output + float64(call.CacheRead)**cacheRead +
		float64(call.CacheWrite)**cacheWrite + float64(call.CacheWrite1h)**cacheWrite1h
	return tokens/1e6 + float64(call.WebSearches)*r.WebSearches/1e3
}
