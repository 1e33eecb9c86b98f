package model

import "time"

// Moment is a time that JSON gives in UTC, always to the millisecond.
type Moment struct{ time.Time }

// At wraps a time, cut to what JSON keeps of it.
func At(t time.Time) Moment { return Moment{t.Truncate(time.Millisecond)} }

// MarshalJSON implements json.Marshaler.
func (m Moment) MarshalJSON() ([]byte, error) {
	return []byte(m.UTC().Format(`"2006-01-02T15:04:05.000Z"`)), nil
}
