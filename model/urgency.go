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
	SortRowsByUrgency(sessions, func(s *Session) *Session { return s }, now)
}

// SortRowsByUrgency does the same for any rows that hold a session. Rows are large, so it sorts their places and then moves each once.
func SortRowsByUrgency[Row any](rows []Row, sessionOf func(*Row) *Session, now time.Time) {
	ranks, order := make([]int, len(rows)), make([]int, len(rows))
	for i := range rows {
		ranks[i], order[i] = sessionOf(&rows[i]).Urgency(now), i
	}
	slices.SortFunc(order, func(i, j int) int {
		if ranks[i] != ranks[j] {
			return ranks[i] - ranks[j]
		}
		return cmp.Or(CompareNames(sessionOf(&rows[i]), sessionOf(&rows[j])), i-j)
	})
	// Order says from which place each place takes its row. It falls into cycles, and each is turned by one.
	for start := range rows {
		first, to := rows[start], start
		for order[to] != start {
			from := order[to]
			rows[to], order[to], to = rows[from], to, from
		}
		rows[to], order[to] = first, to
	}
}

// CompareNames orders rows that are equally urgent.
func CompareNames(a, b *Session) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host), cmp.Compare(a.ID, b.ID))
}
