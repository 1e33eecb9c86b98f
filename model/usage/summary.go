package usage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
)

const (
	// burnWindow is the time over which the burn rate is taken.
	burnWindow = 10 * time.Minute
	// glanceBudget is how many new bytes a command that only lists the sessions will read.
	glanceBudget = 32 << 20
)

// summary is what a snapshot shows of the index. It is small, and never changes.
type summary struct {
	day      string
	byAgent  map[string]model.Usage
	sessions map[sessionKey]model.Usage
	// recent are the calls that were within the burn window when the summary was made.
	recent []recentCall
	quotas []model.Quota
}

type recentCall struct {
	sessionKey
	time int64
	usd  float64
}

// sessionsOf lists the conversations of some rows, in a steady order.
func sessionsOf(rows []model.Session) []sessionKey {
	sessions := make([]sessionKey, 0, len(rows))
	for i := range rows {
		if rows[i].SessionID != "" {
			sessions = append(sessions, sessionKey{rows[i].Agent, rows[i].SessionID})
		}
	}
	slices.SortFunc(sessions, func(a, b sessionKey) int {
		return cmp.Or(cmp.Compare(a.agent, b.agent), cmp.Compare(a.session, b.session))
	})
	return sessions
}

// summarise decodes only the given sessions and those that have had a call today. It gives nil for an index with no calls.
func (x *Index) summarise(sessions []sessionKey, accounts map[profile]agents.Account, now time.Time) *summary {
	zone, burnStart := ZoneOf(now), now.Add(-burnWindow).UnixMilli()
	today := zone.day(now.UnixMilli())
	s := &summary{day: dateOf(today), byAgent: map[string]model.Usage{}, sessions: map[sessionKey]model.Usage{}}
	wanted, isEmpty := map[uint64]bool{}, true
	for _, key := range sessions {
		wanted[sessionHash(key.agent, key.session)], s.sessions[key] = true, model.Usage{}
	}
	// `agentwall usage` reports an index that cannot be read.
	_, _ = x.scan(func(kind byte, entry decoder) {
		if kind == callsEntry || kind == totalEntry {
			isEmpty = false
			if session, latest := peekRun(&entry); latest >= burnStart || zone.day(latest) >= today {
				wanted[session] = true
			}
		}
	})
	all, _ := x.load(wanted)
	if x.addOriginals(all, wanted) {
		all, _ = x.load(wanted)
	}
	all.addAccounts(accounts)
	if s.quotas = all.quotas(); isEmpty && len(s.quotas) == 0 {
		return nil
	}
	all.count(x.prices, func(from *origin, unixMilli int64, used *model.Usage) {
		key := sessionKey{from.agent, from.session}
		if sum, shown := s.sessions[key]; shown {
			sum.Add(*used)
			s.sessions[key] = sum
		}
		if zone.day(unixMilli) == today {
			sum := s.byAgent[from.agent]
			sum.Add(*used)
			s.byAgent[from.agent] = sum
		}
		// Side calls are dated at their session's end, and were not made then.
		if unixMilli >= burnStart && used.Calls > 0 {
			s.recent = append(s.recent, recentCall{key, unixMilli, used.CostUSD})
		}
	})
	return s
}

// fill puts the figures on a snapshot and its rows. A nil summary has none.
func (s *summary) fill(snapshot *model.Snapshot, counting *model.UsageProgress, now time.Time) {
	if s == nil && counting == nil {
		return
	}
	spending := &model.Spending{Day: now.Format(time.DateOnly), Counting: counting}
	if snapshot.Spending = spending; s == nil {
		return
	}
	spending.Quotas = currentQuotas(s.quotas, now)
	if s.day == spending.Day {
		spending.ByAgent = make(map[string]model.Usage, len(s.byAgent))
		for agent, used := range s.byAgent {
			used.CostUSD = roundCost(used.CostUSD)
			spending.ByAgent[agent] = used
			spending.Today.Add(used)
		}
		spending.Today.CostUSD = roundCost(spending.Today.CostUSD)
	}
	burn := map[sessionKey]float64{}
	for _, c := range s.recent {
		if age := now.Sub(time.UnixMilli(c.time)); age.Abs() < burnWindow {
			burn[c.sessionKey] += c.usd / burnWindow.Hours()
			spending.BurnUSDPerHour += c.usd / burnWindow.Hours()
		}
	}
	spending.BurnUSDPerHour = roundCost(spending.BurnUSDPerHour)
	for i := range snapshot.Sessions {
		row := &snapshot.Sessions[i]
		key := sessionKey{row.Agent, row.SessionID}
		if used := s.sessions[key]; used.TotalTokens > 0 {
			used.CostUSD = roundCost(used.CostUSD)
			row.Usage = &model.SessionUsage{Usage: used, BurnUSDPerHour: roundCost(burn[key])}
		}
	}
}

// Glance puts the figures on the snapshot of a command that looks once. It reads only a little of what is new, the rows'
// own records first, and says in Spending.Counting if more is left.
func (x *Index) Glance(snapshot *model.Snapshot, sources []Source, now time.Time) {
	p := newPass(nil)
	p.budget, p.first = glanceBudget, sessionsOf(snapshot.Sessions)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.update(context.Background(), p, listRecords(sources))
	var counting *model.UsageProgress
	if progress := p.progress.Now(); progress.Read < progress.Total {
		counting = &progress
	}
	x.summarise(p.first, readAccounts(sources), now).fill(snapshot, counting, now)
}
