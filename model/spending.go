package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/proc/units"
)

// TotalSpending adds up this host and its peers, each for its own today. Its quotas are those that
// have not reset yet, the fullest first. Of an unreachable peer, only what it spent on our date counts.
func (s Snapshot) TotalSpending() Spending {
	total := Spending{Day: s.Time.Local().Format(time.DateOnly)}
	if s.Spending != nil {
		total.Day = s.Spending.Day
		total.include(*s.Spending, "")
	}
	for _, peer := range s.Peers {
		switch theirs := peer.Spending; {
		case theirs == nil:
		case peer.Reachable:
			total.include(*theirs, peer.Via)
		case theirs.Day == total.Day:
			total.include(Spending{Today: theirs.Today, ByAgent: theirs.ByAgent}, peer.Via)
		}
	}
	total.Quotas = slices.DeleteFunc(total.Quotas, func(q Quota) bool { return !q.End().After(s.Time.Time) })
	slices.SortStableFunc(total.Quotas, func(a, b Quota) int { return cmp.Compare(b.UsedPercent, a.UsedPercent) })
	return total
}

func (s *Spending) include(other Spending, via string) {
	s.Today.Add(other.Today)
	s.BurnUSDPerHour += other.BurnUSDPerHour
	for agent, usage := range other.ByAgent {
		if s.ByAgent == nil {
			s.ByAgent = map[string]Usage{}
		}
		usage.Add(s.ByAgent[agent])
		s.ByAgent[agent] = usage
	}
	for _, quota := range other.Quotas {
		quota.Via = strings.Trim(via+"/"+quota.Via, "/")
		s.Quotas = append(s.Quotas, quota)
	}
	if other.Counting != nil {
		before := cmp.Or(s.Counting, &UsageProgress{})
		s.Counting = &UsageProgress{Read: before.Read + other.Counting.Read, Total: before.Total + other.Counting.Total}
	}
}

// Amount writes US dollars: $0.42, $41.20, $1234. What is not nothing never reads as $0.00.
func Amount(usd float64) string {
	switch {
	case usd > 0 && usd < 0.005:
		return "<$0.01"
	case usd >= 999.995:
		return fmt.Sprintf("$%.0f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// ShortCost is the cost in a word: "$41.20", "$41.20+" if some tokens have no price, or "unpriced" if none has.
func (u Usage) ShortCost() string {
	switch {
	case u.Unpriced():
		return "unpriced"
	case u.UnpricedTokens > 0:
		return Amount(u.CostUSD) + "+"
	}
	return Amount(u.CostUSD)
}

// Length is that of the quota's window.
func (q Quota) Length() time.Duration { return time.Duration(q.WindowMinutes) * time.Minute }

// End is when the window resets, or if that is not known, the latest time at which it can.
func (q Quota) End() time.Time {
	if q.ResetsAt.IsZero() {
		return q.ObservedAt.Add(q.Length())
	}
	return q.ResetsAt.Time
}

// Title names a quota by its agent, its limit and its window, such as "codex 5h" or "claude opus 7d on build1".
func (q Quota) Title() string {
	title := strings.Join(strings.Fields(q.Agent+" "+q.Limit+" "+units.Span(q.Length())), " ")
	if q.Via != "" {
		title += " on " + q.Via
	}
	return title
}

// Resets says when the window resets, or is "" if that is not known.
func (q Quota) Resets(now time.Time) string { return Session{ResetsAt: q.ResetsAt}.Resets(now) }
