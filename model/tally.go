package model

import "time"

// Tally has the counts that a header or a status line shows.
type Tally struct {
	Sessions, Locks, Down, Duplicate, Waiting, Working, Leftovers int
	// Unreachable rows are in no other figure.
	Unreachable int
	RSS         uint64
	CPU         float64
}

// Tally adds up the rows that are not folded away.
func (s Snapshot) Tally() Tally {
	var t Tally
	for _, row := range s.Sessions {
		if !row.Folded(s.Time.Time) {
			t.Add(row, s.Time.Time)
		}
	}
	return t
}

// Add counts one row.
func (t *Tally) Add(row Session, now time.Time) {
	if row.Has(Unreachable) {
		t.Unreachable++
		return
	}
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	count(&t.Sessions, !row.Lock)
	count(&t.Locks, row.Lock)
	count(&t.Down, row.CountsAsDown(now))
	count(&t.Duplicate, row.Has(Duplicate))
	count(&t.Waiting, row.State == Waiting)
	count(&t.Working, row.State == Working)
	count(&t.Leftovers, row.Has(Leftovers))
	t.RSS, t.CPU = t.RSS+row.RSS, t.CPU+row.CPU
}
