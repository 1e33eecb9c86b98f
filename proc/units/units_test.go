package units

import (
	"testing"
	"time"
)

func TestParseSpan(t *testing.T) {
	const bad = -1
	for text, want := range map[string]time.Duration{
		"0": 0, "90s": 90 * time.Second, "1h30m": 90 * time.Minute, "1.5d": 36 * time.Hour,
		"5": bad, "d": bad, "1m2d": bad, "-1s": bad, "-1d": bad, "2000000d": bad, "": bad,
	} {
		if got, err := ParseSpan(text); err == nil && got != want || (err != nil) != (want == bad) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}
