package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

// idAt is the id of the nth thread or turn in time.
func idAt(n int) string { return fmt.Sprintf("01a2c000-%04d-7000-8000-00000000%04[1]d", n) }

func usageLine(kind, payload string, values ...any) string {
	return `{"timestamp":"2026-03-01T10:00:00.000Z","type":"` + kind + `","payload":{` + fmt.Sprintf(payload, values...) + `}}`
}

func headerOf(thread int, more string) string {
	return usageLine("session_meta", `"id":%q,"cwd":"/src"%s`, idAt(thread), more)
}

var forkedFromFirst = fmt.Sprintf(`,"forked_from_id":%q`, idAt(1))

func spawnedBy(thread int) string {
	return fmt.Sprintf(`,"source":{"subagent":{"thread_spawn":{"parent_thread_id":%q}}}`, idAt(thread))
}

func turnOf(id string) string { return usageLine("turn_context", `"turn_id":%q,"model":"gpt"`, id) }

// countsOf is 100 tokens of input, 50 read, 20 written and 10 of output, times n.
func countsOf(n int) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"cache_write_input_tokens":%d,"output_tokens":%d,`+
		`"reasoning_output_tokens":%d,"total_tokens":%d}`, 170*n, 50*n, 20*n, 10*n, 4*n, 180*n)
}

func usageRecord(thread, n int) string {
	return usageLine("token_usage_record", `"thread_id":%q,"response_id":"resp_%d","model":"gpt","usage":%s`, idAt(thread), n, countsOf(n))
}

func runningCount(total, last int) string {
	return usageLine("event_msg", `"type":"token_count","info":{"total_token_usage":%s,"last_token_usage":%s}`, countsOf(total), countsOf(last))
}

func limitsLine(limit string, percent int) string {
	return usageLine("event_msg", `"type":"token_count","info":null,"rate_limits":{"limit_id":%q,`+
		`"primary":{"used_percent":%d,"window_minutes":300,"resets_at":1772362800},`+
		`"secondary":{"used_percent":12.5,"window_minutes":10080,"resets_in_seconds":60}}`, limit, percent)
}

func callOf(thread, n int) string {
	return fmt.Sprintf("%04d /src gpt %d/%d/%d/%d", thread, 100*n, 10*n, 50*n, 20*n)
}

func TestEachCallOfCodexCountsOnce(t *testing.T) {
	current := []string{headerOf(1, ""), turnOf(idAt(2)), usageRecord(1, 1), runningCount(1, 1), usageRecord(1, 2), runningCount(3, 2)}
	older := []string{headerOf(1, ""), turnOf(idAt(2)), runningCount(1, 1), runningCount(1, 1), runningCount(3, 2), runningCount(3, 0)}
	oldest := []string{headerOf(1, ""), turnOf(""), runningCount(1, 1), runningCount(3, 2)}
	const fastTier = `"type":"thread_settings_applied","thread_settings":{"service_tier":"priority"}`
	started := usageLine("event_msg", `"type":"task_started","turn_id":%q`, idAt(2))
	for name, c := range map[string]struct {
		parent, child []string
		// more are the calls besides the parent's first two.
		more []string
	}{
		"a tool's output that looks like a call": {
			append(slices.Clone(current), usageLine("response_item", `"output":%s`, usageRecord(1, 9))), nil, nil,
		},
		"an archived copy":                {current, current, nil},
		"an archived copy of an old file": {older, older, nil},
		"a fork": {
			current, []string{headerOf(5, forkedFromFirst), turnOf(idAt(6)), runningCount(3, 2), usageRecord(5, 4), runningCount(7, 4)},
			[]string{callOf(5, 4)},
		},
		"a fork that copies records": {
			current, slices.Concat([]string{headerOf(5, forkedFromFirst)}, current, []string{turnOf(idAt(6)), usageRecord(5, 4)}),
			[]string{callOf(5, 4)},
		},
		"a subagent of a subagent": {
			current, []string{headerOf(5, spawnedBy(3)+fmt.Sprintf(`,"session_id":%q`, idAt(1))), turnOf(idAt(6)), usageRecord(5, 4)},
			[]string{callOf(1, 4)},
		},
		"an old fork": {
			older, slices.Concat([]string{headerOf(5, forkedFromFirst)}, older, []string{turnOf(idAt(6)), runningCount(3, 2), runningCount(7, 4)}),
			[]string{callOf(5, 4)},
		},
		"an old subagent": {
			older, []string{headerOf(5, spawnedBy(1)), runningCount(1, 1), started, runningCount(3, 2), turnOf(idAt(6)), runningCount(7, 4)},
			[]string{callOf(1, 4)},
		},
		"an old subagent with no history": {
			older, []string{headerOf(5, spawnedBy(1)), turnOf(idAt(6)), runningCount(1, 1)}, []string{callOf(1, 1)},
		},
		"a fork whose turns have no ids": {
			oldest, slices.Concat([]string{headerOf(5, "")}, oldest, []string{runningCount(7, 4)}), []string{callOf(5, 4)},
		},
		"another thread with equal counts": {
			oldest, []string{headerOf(5, ""), turnOf(""), runningCount(1, 1)}, []string{callOf(5, 1)},
		},
		"an old file that a new Codex resumes": {
			slices.Concat(older, []string{turnOf(idAt(3)), usageRecord(1, 4), runningCount(7, 4)}), nil, []string{callOf(1, 4)},
		},
		"a total that starts again": {
			slices.Concat(older, []string{turnOf(idAt(3)), runningCount(1, 1)}), nil, []string{callOf(1, 1)},
		},
		"the fast tier": {
			append(slices.Clone(current), usageLine("event_msg", fastTier), usageRecord(1, 4)), nil, []string{callOf(1, 4) + " fast"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			agenttest.Put(t, filepath.Join(root, "sessions/2026/03/01/rollout-a.jsonl"), c.parent...)
			agenttest.Put(t, filepath.Join(root, "archived_sessions/rollout-b.jsonl"), c.child...)
			agenttest.WantCounted(t, Definition().Usage, root, append(c.more, callOf(1, 1), callOf(1, 2))...)
		})
	}
}

func TestTheQuotaOfCodexIsTheLatestThatIsNoCopy(t *testing.T) {
	root, at := t.TempDir(), time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	agenttest.Put(t, filepath.Join(root, "sessions/a.jsonl"), headerOf(1, ""),
		limitsLine("codex", 30), limitsLine("spark", 5), limitsLine("codex", 37))
	agenttest.Put(t, filepath.Join(root, "sessions/b.jsonl"), headerOf(5, forkedFromFirst), turnOf(idAt(2)), limitsLine("codex", 30))
	found := agenttest.WantCounted(t, usage, root)
	var want []agents.Quota
	for _, q := range []agents.Quota{{UsedPercent: 37}, {Limit: "spark", UsedPercent: 5}} {
		want = append(want,
			agents.Quota{Limit: q.Limit, Window: 5 * time.Hour, UsedPercent: q.UsedPercent, ResetsAt: at.Add(time.Hour).Local(), ObservedAt: at},
			agents.Quota{Limit: q.Limit, Window: 7 * 24 * time.Hour, UsedPercent: 12.5, ResetsAt: at.Add(time.Minute), ObservedAt: at})
	}
	if !slices.Equal(found.Quotas, want) || !found.Subscription {
		t.Errorf("got %+v, want a subscription with %+v", found.Account, want)
	}
}

func FuzzCodexUsage(f *testing.F) {
	agenttest.FuzzUsage(f, usage, "sessions/rollout.jsonl",
		[]string{headerOf(5, spawnedBy(1)), headerOf(1, ""), turnOf(idAt(6)), runningCount(1, 1), usageRecord(5, 2), limitsLine("codex", 17)})
}
