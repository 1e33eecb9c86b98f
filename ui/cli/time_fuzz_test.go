package cli

import (
	"strings"
	"testing"
	"time"
)

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"90m ago", "23:59", "2026-12-25 22:15", "2026-12-25T22:15:00+09:00", "106751d", "-1h"} {
		f.Add(seed)
	}
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if at, err := parseTime(text, now); err == nil && at.After(now) && !strings.Contains(text, "-") {
			t.Errorf("with no date, it names the future: %v", at)
		}
	})
}
