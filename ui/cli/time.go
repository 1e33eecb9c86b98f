package cli

import (
	"fmt"
	"strings"
	"time"

	"agentwall/proc/units"
)

// parseTime reads a span back from now, a time of day (the last such), or a date. Empty text gives the zero time.
func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSuffix(strings.TrimSpace(text), " ago")
	if text == "" {
		return time.Time{}, nil
	}
	if back, err := units.ParseSpan(text); err == nil {
		return now.Add(-back), nil
	}
	layouts := []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, now.Format(time.DateOnly)+" "+text, now.Location()); err == nil && t.After(now) {
			return t.AddDate(0, 0, -1), nil
		} else if err == nil {
			return t, nil
		}
	}
	return time.Time{}, usage(fmt.Sprintf("%q is not a time", text), `try 90m, 2d, 22:15:30, 2026-12-25 or "2026-12-25 22:15"`)
}
