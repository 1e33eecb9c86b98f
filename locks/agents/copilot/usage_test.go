package copilot

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func eventAt(minute int, kind, data string, values ...any) string {
	return fmt.Sprintf(`{"type":"session.%s","data":{%s},"id":"event%d","timestamp":"2026-03-01T10:%02[3]d:00Z"}`,
		kind, fmt.Sprintf(data, values...), minute)
}

func startAt(minute int) string {
	return eventAt(minute, "start", `"startTime":"2026-03-01T10:%02d:00Z","selectedModel":"gpt","context":{"cwd":"/src"}`, minute)
}

// countsOf is 100 tokens of input, 50 read, 20 written and 10 of output, times n.
func countsOf(n int) string {
	return fmt.Sprintf(`"inputTokens":%d,"outputTokens":%d,"cacheReadTokens":%d,"cacheWriteTokens":%d,"reasoningTokens":4`,
		170*n, 10*n, 50*n, 20*n)
}

// recordAt is a call of as many times countsOf as its minute.
func recordAt(minute int, source string) string {
	return eventAt(minute, "usage_record",
		`"usage":{"model":"gpt",%s,"cost":1,"isByok":false,"accounting":{"sourceSessionId":%q,"sequence":1}}`,
		countsOf(minute), source)
}

func compactionAt(minute int) string {
	return eventAt(minute, "compaction_complete", `"compactionTokensUsed":{%s}`, countsOf(minute))
}

func exitAt(minute, sum, countedFrom int) string {
	return eventAt(minute, "shutdown", `"sessionStartTime":%d,"modelMetrics":{"gpt":{"usage":{%s}}}`, countedFrom, countsOf(sum))
}

func TestEachCallOfCopilotCountsOnce(t *testing.T) {
	root := t.TempDir()
	history := []string{recordAt(1, "main"), recordAt(2, "subagent"), compactionAt(3), exitAt(4, 3, 0)}
	agenttest.Put(t, filepath.Join(root, "session-state/main/events.jsonl"), append([]string{startAt(0)}, history...)...)
	agenttest.Put(t, filepath.Join(root, "session-state/fork/events.jsonl"),
		slices.Concat([]string{startAt(5)}, history, []string{recordAt(6, "fork"), exitAt(7, 9, 0)})...)
	agenttest.Put(t, filepath.Join(root, "session-state/unused/workspace.yaml"))
	found := agenttest.WantCounted(t, Definition().Usage, root,
		"main /src gpt 100/10/50/20", "main /src gpt 200/20/100/40", "main /src gpt 300/30/150/60", "fork /src gpt 600/60/300/120")
	if len(found.Totals) > 0 || !found.Subscription {
		t.Errorf("got the totals %+v and the account %+v, want only a subscription", found.Totals, found.Account)
	}
}

func TestAnOlderCopilotIsCountedFromItsExits(t *testing.T) {
	for name, c := range map[string]struct {
		lines []string
		want  int64
	}{
		"sums that go on":           {[]string{startAt(0), exitAt(1, 2, 0), exitAt(2, 5, 0), exitAt(3, 5, 0)}, 5},
		"sums that fall":            {[]string{startAt(0), exitAt(1, 5, 0), exitAt(2, 2, 0)}, 7},
		"sums from another start":   {[]string{startAt(0), exitAt(1, 2, 0), exitAt(2, 5, 1)}, 7},
		"a fork":                    {[]string{startAt(2), exitAt(1, 2, 0), exitAt(3, 5, 0)}, 3},
		"a compaction":              {[]string{startAt(0), compactionAt(1), exitAt(2, 5, 0)}, 6},
		"a resume by a later build": {[]string{startAt(0), exitAt(1, 2, 0), recordAt(3, "main"), exitAt(4, 5, 0)}, 2},
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "session-state/main/events.jsonl"), c.lines...)
		totals := agenttest.ReadUsage(t, usage, root).Totals
		want := agents.Tokens{Input: 100 * c.want, Output: 10 * c.want, CacheRead: 50 * c.want, CacheWrite: 20 * c.want}
		if len(totals) == 0 || totals[len(totals)-1].Tokens != want {
			t.Errorf("%s: got %+v, want %+v at the end", name, totals, want)
		}
	}
}

func FuzzCopilotUsage(f *testing.F) {
	agenttest.FuzzUsage(f, usage, "session-state/main/events.jsonl",
		[]string{startAt(0), exitAt(1, 2, 0), compactionAt(2), exitAt(3, 1, 0), recordAt(4, "main")})
}
