package usage

import (
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/usage/prices"
)

// price is the config's if that has the model, else the agent's own, else the table's.
func price(list *prices.List, from *origin, c *call) (usd float64, priced bool) {
	if c.ownCost > 0 && !list.Configures(from.model) {
		return c.ownCost, true
	}
	return list.Cost(prices.Call{
		Model: from.model, Time: time.UnixMilli(c.time), Input: c.Input, Output: c.Output, CacheRead: c.CacheRead,
		CacheWrite: c.CacheWrite - c.CacheWriteHour, CacheWrite1h: c.CacheWriteHour, WebSearches: c.webSearches, Fast: c.fast,
	})
}

// settlement sets a session's own total for a model against the calls that it covers.
type settlement struct {
	sessionTotal
	// covered and listCost are the sums of those calls, and unpriced says that one of them has no price.
	covered  agents.Tokens
	listCost float64
	unpriced bool
	// sideCalls is what the total has beyond them.
	sideCalls call
}

func (s *settlement) cover(list *prices.List, c *call) {
	usd, priced := price(list, &s.origin, c)
	s.covered, s.listCost, s.unpriced = s.covered.Plus(c.Tokens), s.listCost+usd, s.unpriced || !priced
}

// share is a call's part of the agent's own cost: by its price if all have one, or else by its tokens.
func (s *settlement) share(c *call, listCost float64) float64 {
	if s.unpriced || s.listCost == 0 {
		return s.ownCost * float64(c.Total()) / float64(max(1, s.Total()))
	}
	return s.ownCost * listCost / s.listCost
}

// settle picks the totals that are whole. A session's are whole only together: a call of a model that has no total
// may be in the total of another name for that model. A fork's are never whole, as they include its parent's.
func (all *contents) settle(list *prices.List, fates []fate) map[sessionModel]*settlement {
	settlements, ends, partial := map[sessionModel]*settlement{}, map[sessionKey]int64{}, map[sessionKey]bool{}
	for key, total := range all.totals {
		settlements[key], ends[key.sessionKey] = &settlement{sessionTotal: total}, max(ends[key.sessionKey], total.time)
	}
	if len(settlements) == 0 {
		return nil
	}
	var last *origin
	var s *settlement
	var end int64
	all.each(fates, func(from *origin, c *call, f fate) {
		if f == countedElsewhere {
			partial[from.sessionModel().sessionKey] = true
		}
		if f != counted {
			return
		}
		if from != last {
			last, s, end = from, settlements[from.sessionModel()], ends[from.sessionModel().sessionKey]
		}
		if s != nil && c.time <= s.time {
			s.cover(list, c)
		} else if s == nil && c.time <= end {
			partial[from.sessionModel().sessionKey] = true
		}
	})
	for key, s := range settlements {
		rest := agents.Tokens{
			Input: s.Input - s.covered.Input, Output: s.Output - s.covered.Output,
			CacheRead: s.CacheRead - s.covered.CacheRead, CacheWrite: s.CacheWrite - s.covered.CacheWrite,
		}
		rest.CacheWriteHour = max(0, min(rest.CacheWrite, s.CacheWriteHour-s.covered.CacheWriteHour))
		if min(rest.Input, rest.Output, rest.CacheRead, rest.CacheWrite) < 0 {
			partial[key.sessionKey] = true
		}
		if s.sideCalls = (call{time: s.time, Tokens: rest}); rest.Total() > 0 {
			s.cover(list, &s.sideCalls)
		}
		if list.Configures(s.model) {
			s.ownCost = 0
		}
	}
	for key := range settlements {
		if partial[key.sessionKey] {
			delete(settlements, key)
		}
	}
	return settlements
}

// count visits each call once, priced, and then the side calls that only a session's own total shows.
// Calls in a row often share their origin, which is then the same pointer.
func (all *contents) count(list *prices.List, visit func(from *origin, unixMilli int64, used *model.Usage)) {
	fates := all.fates()
	settlements := all.settle(list, fates)
	var last *origin
	var s *settlement
	var subscription bool
	used := new(model.Usage)
	countCall := func(from *origin, c *call, calls int64) {
		if from != last {
			last, s, subscription = from, settlements[from.sessionModel()], all.accounts[from.profile].Subscription
		}
		usd, priced := price(list, from, c)
		if s != nil && s.ownCost > 0 && c.time <= s.time {
			usd, priced = s.share(c, usd), true
		}
		*used = model.Usage{
			Calls: calls, InputTokens: c.Input, OutputTokens: c.Output, CacheReadTokens: c.CacheRead, CacheWriteTokens: c.CacheWrite,
			TotalTokens: c.Total(), CostUSD: usd, AtAPIPrices: subscription,
		}
		if !priced {
			used.UnpricedTokens = used.TotalTokens
		}
		visit(from, c.time, used)
	}
	all.eachOnce(fates, func(from *origin, c *call) { countCall(from, c, 1) })
	for _, settled := range settlements {
		if settled.sideCalls.Total() > 0 {
			countCall(&settled.origin, &settled.sideCalls, 0)
		}
	}
}
