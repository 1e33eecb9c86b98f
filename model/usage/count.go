package usage

import (
	"time"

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
		if s != nil && s.ownCost > 0 && s.covers(c) {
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
