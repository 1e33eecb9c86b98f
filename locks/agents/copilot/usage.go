package copilot

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// usage reads each session's events, which have its subagents' calls too. Copilot's own cost is in credits, and is not used.
var usage = agents.Usage{
	Records: func(root string) (paths []string) {
		for _, path := range agents.InSubfolders(filepath.Join(root, "session-state"), "events.jsonl") {
			if _, err := locks.Stat(path); err == nil {
				paths = append(paths, path)
			}
		}
		return paths
	},
	Read: agents.UsageLines([]string{`.usage_record"`, `.compaction_complete"`, `.shutdown"`, `.start"`}, readUsageLine,
		`{"type":"tool.`, `{"type":"assistant.`, `{"type":"system.`),
}

// usageState is what the earlier events of a session say about its next call.
type usageState struct {
	Folder, Model string
	// Started is when the session began, in epoch milliseconds. Earlier events are a fork's copies.
	Started int64
	// HasRecords says that this Copilot writes a record for each call, which the sums at its exit only repeat.
	HasRecords bool
	// AtLastExit has each model's sums at the last exit, and CountedFrom the time from which Copilot added them up.
	AtLastExit  map[string]agents.Tokens
	CountedFrom int64
	// Spent is what this session itself has used of each model, as long as it has no records.
	Spent map[string]agents.Tokens
}

func readUsageLine(path string, line gjson.Result, state *usageState, found *agents.UsageFound) {
	data := line.Get("data")
	call := agents.ModelCall{
		Key: line.Get("id").Str, Session: agents.AsSessionID(filepath.Base(filepath.Dir(path))), Folder: state.Folder,
		Time: locks.Time(line.Get("timestamp")),
	}
	copied := !call.Time.IsZero() && call.Time.Before(time.UnixMilli(state.Started))
	switch line.Get("type").Str {
	case "session.start":
		state.Folder, state.Model = agents.AsFolder(data.Get("context.cwd").Str), locks.Excerpt(data.Get("selectedModel").Str)
		state.Started = locks.Time(data.Get("startTime")).UnixMilli()
	case "session.usage_record":
		record := data.Get("usage")
		state.HasRecords = true
		if id := record.Get("accounting"); id.Get("sequence").Exists() {
			call.Key = fmt.Sprint(id.Get("sourceSessionId").Str, " ", id.Get("sequence").Int(), " ", id.Get("usageId").Str)
		}
		if call.Model, call.Tokens = locks.Excerpt(record.Get("model").Str), tokensOf(record); !copied {
			found.AddCall(call)
			found.Subscription = found.Subscription || !record.Get("isByok").Bool()
		}
	case "session.compaction_complete":
		// A compaction has no record, and is not in the sums at the exit.
		used := data.Get("compactionTokensUsed")
		if call.Model, call.Tokens = cmp.Or(locks.Excerpt(used.Get("model").Str), state.Model), tokensOf(used); !copied {
			found.AddCall(call)
			state.spend(call.Model, call.Tokens)
		}
	case "session.shutdown":
		if !state.HasRecords {
			state.countExit(data, call, copied, found)
		}
	}
}

func tokensOf(counts gjson.Result) agents.Tokens {
	count := func(name string) int64 { return agents.TokenCount(counts.Get(name)) }
	return agents.TokensOfPrompt(count("inputTokens"), count("outputTokens"), count("cacheReadTokens"), count("cacheWriteTokens"))
}

func (s *usageState) spend(model string, tokens agents.Tokens) {
	if s.Spent == nil {
		s.Spent = map[string]agents.Tokens{}
	}
	s.Spent[model] = s.Spent[model].Plus(tokens)
}

// countExit is for a Copilot that keeps no records. Some versions go on adding after a resume, and some start again from zero.
// The sums are taken to go on unless they show otherwise, so that a mistake can only count too little.
func (s *usageState) countExit(data gjson.Result, exit agents.ModelCall, copied bool, found *agents.UsageFound) {
	sums, from := map[string]agents.Tokens{}, data.Get("sessionStartTime").Int()
	for model, metrics := range data.Get("modelMetrics").ForEach {
		sums[locks.Excerpt(model.Str)] = tokensOf(metrics.Get("usage"))
	}
	before := s.AtLastExit
	for model, earlier := range s.AtLastExit {
		if _, rose := riseOf(earlier, sums[model]); !rose || from != s.CountedFrom {
			before = nil
		}
	}
	s.AtLastExit, s.CountedFrom = sums, from
	for model, sum := range sums {
		if rise, _ := riseOf(before[model], sum); rise.Total() > 0 && !copied && !exit.Time.IsZero() {
			s.spend(model, rise)
			found.Totals = append(found.Totals, agents.SessionTotal{
				Session: exit.Session, Folder: exit.Folder, Model: model, Time: exit.Time, Tokens: s.Spent[model],
			})
		}
	}
}

// riseOf is what was added between two sums, and whether the later can be a continuation of the earlier.
func riseOf(earlier, later agents.Tokens) (agents.Tokens, bool) {
	rise := agents.Tokens{
		Input: later.Input - earlier.Input, Output: later.Output - earlier.Output,
		CacheRead: later.CacheRead - earlier.CacheRead, CacheWrite: later.CacheWrite - earlier.CacheWrite,
	}
	return rise, min(rise.Input, rise.Output, rise.CacheRead, rise.CacheWrite) >= 0
}
