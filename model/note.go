package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Note is the one thing to know about a row now, in a few words.
func (s Session) Note() string {
	var notes []string
	if s.Has(Duplicate) {
		notes = append(notes, fmt.Sprintf("%d owners", s.ownerCount()))
	}
	if s.Has(Orphan) {
		notes = append(notes, "orphan")
	}
	if left := s.Leftovers(); len(left) > 0 {
		note := fmt.Sprintf("%d left", len(left))
		for _, m := range left {
			if len(m.Ports) > 0 {
				note += fmt.Sprintf(", :%d", m.Ports[0])
				break
			}
		}
		notes = append(notes, note)
	}
	const shared = "shared checkout"
	if len(s.SharesCheckout) > 0 && s.State != Waiting {
		notes = append(notes, shared)
	}
	switch {
	case s.Status == Live && s.Lock:
		notes = append(notes, s.holder())
	case s.Status == Live:
		notes = append(notes, s.Doing)
	case s.Status == Stale:
		notes = append(notes, cmp.Or(s.Cause, s.Reason))
	case s.Has(Expired):
		notes = append(notes, "expired", s.Reason)
	default:
		notes = append(notes, s.Reason)
	}
	// A question goes first, since the end of a note is often cut off.
	if len(s.SharesCheckout) > 0 && s.State == Waiting {
		notes = append(notes, shared)
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), ", ")
}

// MarkSharedCheckouts tells each live agent of the others that work in its checkout on its host.
func MarkSharedCheckouts(rows []Session) {
	// Naming all of a crowd would cost its square.
	const mostSharers = 32
	sharers := map[[2]string][]int{}
	for i := range rows {
		if row := &rows[i]; row.Status == Live && !row.Lock && row.Checkout != "" {
			place := [2]string{row.Host, row.Checkout}
			sharers[place] = append(sharers[place], i)
		}
		rows[i].SharesCheckout = nil
	}
	for _, together := range sharers {
		for _, i := range together {
			for _, other := range together[:min(len(together), mostSharers)] {
				if other != i {
					rows[i].SharesCheckout = append(rows[i].SharesCheckout, rows[other].ID)
				}
			}
			slices.Sort(rows[i].SharesCheckout)
		}
	}
}

func (s Session) ownerCount() int {
	pids := map[int]bool{}
	for _, c := range s.Claims {
		if c.Status == Live {
			pids[c.PID] = true
		}
	}
	return len(pids)
}

func (s Session) holder() string {
	for _, m := range s.Processes {
		if m.Owner {
			return fmt.Sprintf("pid %d %s", m.PID, m.Name)
		}
	}
	return s.Reason
}

// ContextUse is how full the context window is, as "61%", or "" if that is not known.
func (s Session) ContextUse() string {
	switch {
	case s.Tokens == 0:
		return ""
	case s.Window == 0:
		return fmt.Sprintf("%dk", (s.Tokens+500)/1000)
	}
	return fmt.Sprintf("%d%%", (100*s.Tokens+s.Window/2)/s.Window)
}

// Tally counts the rows that stand out, as words for a header.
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
			t.Add(row)
		}
	}
	return t
}

// Add counts one row.
func (t *Tally) Add(row Session) {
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
	count(&t.Down, row.State == Down)
	count(&t.Duplicate, row.Has(Duplicate))
	count(&t.Waiting, row.State == Waiting)
	count(&t.Working, row.State == Working)
	count(&t.Leftovers, row.Has(Leftovers))
	t.RSS, t.CPU = t.RSS+row.RSS, t.CPU+row.CPU
}
