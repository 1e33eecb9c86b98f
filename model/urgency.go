package model

import (
	"cmp"
	"slices"
	"time"
)

// FoldAfter is how long a dead row stays in plain view.
const FoldAfter = 24 * time.Hour

// Folded reports a dead row that is old and harmless enough to be counted and not shown.
func (s Session) Folded(now time.Time) bool {
	if !s.Status.Gone() || len(s.Processes) > 0 {
		return false
	}
	return s.Dismissed || !s.Since.IsZero() && now.Sub(s.Since.Time) > FoldAfter
}

// CountsAsDown reports a session that died and still waits for a person. The header, the order of rows, alerts and metrics
// all go by this rule. A folded row is too old to count, and a row on an unreachable host may have been resumed since.
func (s Session) CountsAsDown(now time.Time) bool {
	return s.State == Down && !s.Folded(now) && !s.Has(Unreachable)
}

// NeedsPerson reports a row that is down, a duplicate, an orphan, in trouble, waiting or finished, or has leftovers.
func (s Session) NeedsPerson(now time.Time) bool { return s.Urgency(now) <= lastUrgentRank }

// lastUrgentRank is the rank in Urgency of a finished row.
const lastUrgentRank = 5

// Urgency ranks rows for the wall, lowest first.
func (s Session) Urgency(now time.Time) int {
	if s.Has(Unreachable) {
		// The row's present state is unknown, and no action can reach it.
		return 50
	}
	for rank, holds := range []bool{
		s.CountsAsDown(now),
		s.Has(Duplicate) || s.Has(Orphan),
		s.InTrouble(),
		s.State == Waiting,
		s.Has(Leftovers),
		s.Has(Finished),
		s.Status == Inconclusive && !s.Lock,
		s.State == Suspended,
		s.State == Working,
		s.Status == Live && !s.Lock,
		s.Status == Inconclusive,
		s.Status == Live,
		!s.Folded(now),
	} {
		if holds {
			return rank
		}
	}
	return 99
}

// SortByUrgency puts the rows that need a person first.
func SortByUrgency(sessions []Session, now time.Time) {
	// Rows are large, so their places are sorted and each is moved once.
	ranks, places := make([]int, len(sessions)), make([]int, len(sessions))
	for i := range sessions {
		ranks[i], places[i] = sessions[i].Urgency(now), i
	}
	slices.SortFunc(places, func(i, j int) int {
		a, b := &sessions[i], &sessions[j]
		if ranks[i] != ranks[j] || a.Name != b.Name {
			return cmp.Or(ranks[i]-ranks[j], cmp.Compare(a.Name, b.Name))
		}
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.ID, b.ID), i-j)
	})
	unsorted := slices.Clone(sessions)
	for to, from := range places {
		sessions[to] = unsorted[from]
	}
}
