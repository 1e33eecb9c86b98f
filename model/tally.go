package model

import "time"

// Tally has the counts that a header or a status line shows.
type Tally struct {
	Sessions, Locks, Down, Duplicate, Orphan, Waiting, Leftovers int
	// A row counts only for its most pressing flag of trouble.
	Failed, Limited, Stalled, Runaway, Finished int
	// Working leaves out the rows that are in trouble, since they are not getting on.
	Working int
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
	count(&t.Orphan, row.Has(Orphan) && !row.Has(Duplicate))
	trouble := row.Trouble()
	count(&t.Failed, trouble == TurnFailed)
	count(&t.Limited, trouble == Limited)
	count(&t.Stalled, trouble == Stalled)
	count(&t.Runaway, trouble == Runaway)
	count(&t.Finished, trouble == Finished)
	count(&t.Waiting, row.State == Waiting)
	count(&t.Working, row.State == Working && !row.InTrouble())
	count(&t.Leftovers, row.Has(Leftovers))
	t.RSS, t.CPU = t.RSS+row.RSS, t.CPU+row.CPU
}
