// Package prices gives the price of one model call, from the config or else from a table that is generated
// from genai-prices (see LICENSE.genai-prices). A model that neither knows is unpriced, and never free.
package prices

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"agentwall/model/config"
)

// Call is what the price of one model call depends on. No token is in two of the counts.
type Call struct {
	Model string
	Time  time.Time
	// Input is without the cached tokens, and Output includes reasoning.
	Input, Output, CacheRead int64
	// CacheWrite is at the standard five-minute rate, and CacheWrite1h at the one-hour rate.
	CacheWrite, CacheWrite1h int64
	WebSearches              int64
	Fast                     bool
}

// List prices calls. It is safe for concurrent use, and reads the table only when it is first asked.
type List struct {
	configured map[string][]rate
	// resolved holds the []rate of each model name that was asked for.
	resolved sync.Map
}

// New returns the table's prices, overridden by those of the config.
func New(configured []config.Price) *List {
	list := &List{configured: map[string][]rate{}}
	byTier := func(a, b config.Price) int { return cmp.Compare(a.Above, b.Above) }
	for _, price := range slices.SortedStableFunc(slices.Values(configured), byTier) {
		name := spelled(price.Model)
		list.configured[name] = append(list.configured[name], rate{
			Fast: price.Fast, Above: price.Above, Input: *price.Input, Output: *price.Output,
			CacheRead: price.CacheRead, CacheWrite: price.CacheWrite, CacheWrite1h: price.CacheWrite1h, WebSearches: price.WebSearches,
		})
	}
	return list
}

// Cost is the price of a call in US dollars. It is unpriced if its model, or that model's fast mode, has no known price.
func (l *List) Cost(call Call) (usd float64, priced bool) {
	rates := l.ratesOf(call.Model)
	for i := len(rates) - 1; i >= 0; i-- {
		if rates[i].appliesTo(&call) {
			return rates[i].cost(&call), true
		}
	}
	return 0, false
}

// Configures reports whether the config has a price for a model, which then outranks an agent's own figure.
func (l *List) Configures(model string) bool {
	return len(l.configured) > 0 && slices.ContainsFunc(namesOf(model), func(name string) bool { return l.configured[name] != nil })
}

// ratesOf lists a model's rates so that a later one overrides an earlier one.
func (l *List) ratesOf(model string) []rate {
	if rates, ok := l.resolved.Load(model); ok {
		return rates.([]rate)
	}
	var listed, configured []rate
	for _, name := range slices.Backward(namesOf(model)) {
		if rates, ok := builtin().rates[name]; ok {
			listed = rates
		}
		configured = append(configured, l.configured[name]...)
	}
	rates := slices.Concat(listed, configured)
	l.resolved.Store(model, rates)
	return rates
}
