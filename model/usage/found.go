package usage

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"agentwall/locks/agents"
)

// A record is not trusted. A figure beyond these bounds is damage, and could overflow a sum.
const (
	maxTokens = 1e12
	maxCost   = 1e7
	maxName   = 256
	maxFolder = 4096
	maxQuotas = 32
)

var earliestCall, latestCall = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

// encodeFound turns a reader's calls and totals into entries. It adds a problem for each that cannot be true.
func encodeFound(of profile, found *agents.UsageFound) (entries []byte) {
	var runs runWriter
	for i := range found.Calls {
		c := &found.Calls[i]
		// An agent often writes one call on several lines in a row.
		isRepeated := i+1 < len(found.Calls) && found.Calls[i+1].Key == c.Key && found.Calls[i+1].Tokens == c.Tokens
		if isRepeated && found.Calls[i+1].CostUSD == c.CostUSD || c.Tokens == (agents.Tokens{}) {
			continue
		}
		if from, stored, ok := toStored(of, c, found); ok {
			runs.add(&from, &stored)
		}
	}
	entries = runs.appendTo(entries)
	for _, t := range found.Totals {
		c := agents.ModelCall{Session: t.Session, Folder: t.Folder, Model: t.Model, Time: t.Time, Tokens: t.Tokens, CostUSD: t.CostUSD}
		if from, stored, ok := toStored(of, &c, found); ok {
			entries = appendTotal(entries, &from, &stored)
		}
	}
	return entries
}

func toStored(of profile, c *agents.ModelCall, found *agents.UsageFound) (origin, call, bool) {
	counts := [...]int64{c.Input, c.Output, c.CacheRead, c.CacheWrite, c.CacheWriteHour, c.WebSearches}
	var flaw string
	switch {
	case slices.Min(counts[:]) < 0 || slices.Max(counts[:]) > maxTokens || !(c.CostUSD >= 0 && c.CostUSD <= maxCost):
		flaw = "an impossible count or cost"
	case c.Time.Before(earliestCall) || c.Time.After(latestCall):
		flaw = "no valid time"
	case len(c.Session) > maxName || len(c.Model) > maxName || len(c.Folder) > maxFolder:
		flaw = "an overlong session id, model or folder"
	}
	if flaw != "" {
		found.Problems = append(found.Problems, "a call with "+flaw+" is not counted")
		return origin{}, call{}, false
	}
	stored := call{
		key: xxhash.Sum64String(of.agent + ":" + c.Key), time: c.Time.UnixMilli(),
		Tokens: c.Tokens, fast: c.Fast, mayBeCopy: c.MayBeCopy, bySubagent: c.BySubagent,
		webSearches: c.WebSearches, ownCost: c.CostUSD,
	}
	stored.CacheWriteHour = min(c.CacheWriteHour, c.CacheWrite)
	return origin{of, c.Session, c.Folder, c.Model}, stored, true
}
