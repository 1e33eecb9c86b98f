package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// usage reads live and archived rollouts. A call has the same key in both, so archiving a thread changes no count.
var usage = agents.Usage{
	Records: func(root string) []string {
		return append(agents.FilesUnder(filepath.Join(root, "sessions"), ".jsonl"),
			agents.FilesUnder(filepath.Join(root, "archived_sessions"), ".jsonl")...)
	},
	Read: agents.UsageLines(
		[]string{`_count"`, `_usage_record"`, `_context"`, `_started"`, `_settings_applied"`, `_meta"`}, readUsageLine,
		`"type":"response_item"`, `"type":"item_completed"`, `"type":"exec_command_end"`, `"type":"compacted"`),
}

// usageState is what the earlier lines of a rollout say about its next call.
type usageState struct {
	// Thread wrote the rollout, and Session is the thread that a person started, which differs for a subagent.
	Thread, Session string
	// Ancestor is the thread that made the rollout's oldest lines. It differs from Thread if they are copies.
	Ancestor            string
	Folder, Model, Turn string
	Fast                bool
	// Forked says that the thread took over another's history. Copying says that the lines at hand are from that history.
	Forked, Copying bool
	// HasRecords says that this Codex writes a record for each call, which the running total only repeats.
	HasRecords bool
	// RunningTotal is the input and output of the last token_count, counted from the start of the history.
	RunningTotal int64
}

func readUsageLine(path string, line gjson.Result, state *usageState, found *agents.UsageFound) {
	kind, payload := line.Get("type").Str, line.Get("payload")
	if kind == "event_msg" {
		kind = payload.Get("type").Str
	}
	if state.Thread == "" {
		state.Thread = rolloutID(filepath.Base(path))
	}
	switch kind {
	case "session_meta":
		state.noteThread(payload)
	case "task_started":
		state.noteTurn(payload.Get("turn_id").Str)
	case "turn_context":
		state.noteTurn(payload.Get("turn_id").Str)
		state.Model = cmp.Or(locks.Excerpt(payload.Get("model").Str), state.Model)
	case "thread_settings_applied":
		tier := payload.Get("thread_settings.service_tier").Str
		state.Fast = tier == "priority" || tier == "fast"
	case "token_usage_record":
		state.countRecord(payload, locks.Time(line.Get("timestamp")), found)
	case "token_count":
		at := locks.Time(line.Get("timestamp"))
		if !state.HasRecords {
			state.countRise(payload.Get("info"), at, found)
		}
		// A copy has the fork's time, which would make old figures look new.
		if !state.Copying {
			noteQuotas(payload.Get("rate_limits"), at, found)
		}
	}
}

// noteThread reads a header. The first is the rollout's own, and those of its ancestors follow it.
func (s *usageState) noteThread(meta gjson.Result) {
	id, isFirst := agents.AsSessionID(meta.Get("id").Str), s.Ancestor == ""
	if isFirst {
		s.Thread, s.Folder = cmp.Or(id, s.Thread), agents.AsFolder(meta.Get("cwd").Str)
		if source := meta.Get("source.subagent"); source.Exists() {
			parent := cmp.Or(meta.Get("parent_thread_id").Str, source.Get("thread_spawn.parent_thread_id").Str)
			s.Session = agents.AsSessionID(cmp.Or(meta.Get("session_id").Str, parent))
			if s.Session == s.Thread {
				s.Session = agents.AsSessionID(parent)
			}
		}
		s.Forked = s.Session != "" || meta.Get("forked_from_id").Str != ""
		s.Copying, s.Ancestor = s.Forked, s.Thread
	} else if id != "" && id != s.Thread {
		s.Forked, s.Copying, s.Ancestor = true, true, id
	}
}

// noteTurn tells a copied turn by its id, which says that it began before the thread did. Its lines have the fork's time.
func (s *usageState) noteTurn(id string) {
	if id == "" && s.Turn != "" {
		return
	}
	began := timeOfID(id)
	s.Turn, s.Copying = agents.AsUUID(id), s.Forked && !began.IsZero() && began.Before(timeOfID(s.Thread))
}

func (s *usageState) call(key string, counts gjson.Result, at time.Time) agents.ModelCall {
	return agents.ModelCall{
		Key: key, Session: cmp.Or(s.Session, s.Thread), Folder: s.Folder, Model: s.Model, Time: at, Fast: s.Fast, Tokens: tokensOf(counts),
	}
}

func (s *usageState) countRecord(record gjson.Result, at time.Time, found *agents.UsageFound) {
	s.HasRecords = true
	if thread := record.Get("thread_id").Str; s.Forked && thread != "" && thread != s.Thread {
		return
	}
	// Some providers give no response id, or always the same one.
	key := record.Get("response_id").Str + record.Get("turn_id").Str + record.Get("thread_token_usage.total_tokens").Raw
	call := s.call(key, record.Get("usage"), at)
	call.Model = cmp.Or(locks.Excerpt(record.Get("model").Str), s.Model)
	found.AddCall(call)
}

// countRise is for a Codex that keeps no records. It repeats its last call until the running total changes.
func (s *usageState) countRise(info gjson.Result, at time.Time, found *agents.UsageFound) {
	if !info.IsObject() {
		return
	}
	before, running := s.RunningTotal, tokensOf(info.Get("total_token_usage"))
	s.RunningTotal = running.Total()
	// The oldest turns have no id that tells a copy. There a copy has the key of its original, and so counts only once.
	call := s.call(fmt.Sprint(cmp.Or(s.Turn, s.Ancestor, s.Thread), running), info.Get("last_token_usage"), at)
	call.MayBeCopy = s.Forked && s.Turn == ""
	// A fork that copies no lines starts with its parent's total, and may repeat its parent's last call.
	inherited := s.Forked && before == 0 && call.Total() < s.RunningTotal
	if s.RunningTotal != before && !s.Copying && !inherited {
		found.AddCall(call)
	}
}

func tokensOf(counts gjson.Result) agents.Tokens {
	count := func(name string) int64 { return agents.TokenCount(counts.Get(name)) }
	prompt, output := count("input_tokens"), count("output_tokens")
	return agents.TokensOfPrompt(prompt, output, count("cached_input_tokens"), count("cache_write_input_tokens"))
}

// noteQuotas keeps the latest figure for each window. Only a plan has such windows.
func noteQuotas(limits gjson.Result, at time.Time, found *agents.UsageFound) {
	const mainLimit, longestMinutes = "codex", 366 * 24 * 60
	limit := locks.Excerpt(limits.Get("limit_id").Str)
	if limit == mainLimit {
		limit = ""
	}
	for _, window := range []gjson.Result{limits.Get("primary"), limits.Get("secondary")} {
		minutes, used := window.Get("window_minutes").Int(), window.Get("used_percent")
		if minutes <= 0 || minutes > longestMinutes || used.Type != gjson.Number || at.IsZero() {
			continue
		}
		quota := agents.Quota{
			Limit: limit, Window: time.Duration(minutes) * time.Minute, UsedPercent: min(max(used.Num, 0), 100),
			ResetsAt: locks.Time(window.Get("resets_at")), ObservedAt: at,
		}
		if seconds := window.Get("resets_in_seconds").Int(); seconds > 0 && seconds <= 60*longestMinutes {
			quota.ResetsAt = at.Add(time.Duration(seconds) * time.Second)
		}
		// Only the last few are searched, so that a file with endless names of limits costs no more than its length.
		recent := found.Quotas[max(0, len(found.Quotas)-8):]
		if i := slices.IndexFunc(recent, func(q agents.Quota) bool { return q.Limit == limit && q.Window == quota.Window }); i >= 0 {
			recent[i] = quota
		} else {
			found.Quotas = append(found.Quotas, quota)
		}
		found.Subscription = true
	}
}
