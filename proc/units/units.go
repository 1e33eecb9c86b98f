// Package units writes and reads time spans, sizes and counts as a person does.
package units

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Span is a duration in its largest whole unit: 40s, 12m, 3h, 5d.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return strconv.Itoa(int(max(d, 0)/time.Second)) + "s"
	case d < time.Hour:
		return strconv.Itoa(int(d/time.Minute)) + "m"
	case d < 48*time.Hour:
		return strconv.Itoa(int(d/time.Hour)) + "h"
	}
	return strconv.Itoa(int(d/(24*time.Hour))) + "d"
}

// Size is a number of bytes in at most four characters: 410M, 1.4G.
func Size(bytes uint64) string {
	value := float64(bytes) / 1024
	for _, unit := range "KMG" {
		if value < 9.95 && unit == 'G' {
			return fmt.Sprintf("%.1f%c", value, unit)
		}
		if value < 999.5 {
			return fmt.Sprintf("%.0f%c", value, unit)
		}
		value /= 1024
	}
	return fmt.Sprintf("%.1fT", value)
}

// Count is a number with its noun: "1 file", "3 processes".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// ErrBadSpan marks text that is no time span.
var ErrBadSpan = errors.New(`want a time span with its unit (ms, s, m, h or d), such as "2s" or "10m"`)

// ParseSpan is time.ParseDuration, with days, and with no span below zero.
func ParseSpan(text string) (time.Duration, error) {
	text, factor := strings.TrimSpace(text), int64(1)
	if days, ok := strings.CutSuffix(text, "d"); ok && strings.Trim(days, "0123456789.") == "" {
		text, factor = days+"h", 24
	}
	span, err := time.ParseDuration(text)
	switch {
	case err != nil || int64(span) > math.MaxInt64/factor:
		return 0, ErrBadSpan
	case span < 0:
		return 0, errors.New("a time span cannot be negative")
	}
	return time.Duration(int64(span) * factor), nil
}
