package usage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/proc/proctest"
)

func TestEachCallCountsOnceAndForItsOwnSession(t *testing.T) {
	h := newHome(t)
	h.write("fork", copyLine("fork", "main", "a", 1), callLine("fork", "d", 1000))
	h.wantInputs(model.BySession, "fork=1001")

	partial := proctest.ClaudeCall{ID: "b", Session: "main", Time: noon, Input: 10, Output: 1}.Line()
	synthetic := proctest.ClaudeCall{ID: "s", Session: "main", Model: "<synthetic>", Input: 7}.Line()
	h.write("main", callLine("main", "a", 1), callLine("main", "a", 1), partial, synthetic, `{"type":"api-request","max_tokens":9}`+"\n")
	h.write("main/subagents/agent-1", callLine("main", "a", 1), callLine("main", "c", 100))
	h.write("cleared", copyLine("cleared", "main", "e", 10_000))
	h.wantInputs(model.BySession, "cleared=10000 main=111 fork=1000")

	h.append("main", callLine("main", "b", 10))
	want := model.Usage{
		Calls: 5, InputTokens: 11_111, OutputTokens: 5 * 42, CacheReadTokens: 100_000, CacheWriteTokens: 1500,
		TotalTokens: 11_111 + 5*42 + 5*cached,
		// Sonnet 4.5 costs $3, $15 and $0.30 a million, and $3.75 and $6 for the two kinds of cache write.
		CostUSD: 0.074358,
	}
	if got := h.report(model.ByAgent).Totals; got != want {
		t.Errorf("after a call was revised the totals are %+v, want %+v", got, want)
	}
}

func TestASessionsOwnTotalCountsWhereItIsWhole(t *testing.T) {
	const sonnet = "claude-sonnet-4-5"
	compaction := `{"type":"system","subtype":"compact_boundary","compactMetadata":{"preTokens":9}}` + "\n"
	for name, test := range map[string]struct {
		lines []string
		want  string
	}{
		"it has a side call":        {[]string{callLine("s", "a", 1), totalLine("s", sonnet, 2, 11, 5)}, "s=11"},
		"it names a context window": {[]string{callLine("s", "a", 1), totalLine("s", sonnet+"[1m]", 2, 11, 5)}, "s=11"},
		"the last one counts":       {[]string{callLine("s", "a", 1), totalLine("s", sonnet, 2, 3, 1), totalLine("s", sonnet, 3, 11, 5)}, "s=11"},
		"it lacks a killed run":     {[]string{callLine("s", "a", 1), callLine("s", "b", 10), totalLine("s", sonnet, 1, 10, 5)}, "s=11"},
		"it has another name":       {[]string{callLine("s", "a", 1), totalLine("s", "sonnet", 1, 1, 5)}, "s=1"},
		"it starts at a compaction": {[]string{compaction, callLine("s", "a", 1), totalLine("s", sonnet, 2, 11, 5)}, "s=1"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.write("s", test.lines...)
			cost := h.wantInputs(model.BySession, test.want).Totals.CostUSD
			if isWhole := test.want == "s=11" && name != "it lacks a killed run"; isWhole != (cost == 5) {
				t.Errorf("the cost is %v, and the agent's own is 5", cost)
			}
		})
	}
}

func TestAForkNeverInheritsItsParentsTotal(t *testing.T) {
	h := newHome(t)
	h.write("main", callLine("main", "a", 1), totalLine("main", "claude-sonnet-4-5", 2, 11, 5))
	h.write("fork", copyLine("fork", "main", "a", 1), callLine("fork", "b", 100), totalLine("fork", "claude-sonnet-4-5", 3, 111, 7))
	h.wantInputs(model.BySession, "main=11 fork=100")
	proctest.Must(t, h.open().compact())
	h.wantInputs(model.BySession, "main=11 fork=100")

	// A month on, only the fork is on the wall.
	wall := model.Snapshot{Sessions: []model.Session{{Agent: "claude", SessionID: "fork"}}}
	h.open().Glance(&wall, h.sources(), noon.AddDate(0, 1, 0))
	if got := wall.Sessions[0].Usage; got == nil || got.InputTokens != 100 || wall.Spending.Today.TotalTokens != 0 {
		t.Errorf("the fork's row has %+v, and today %+v", got, wall.Spending.Today)
	}
}

func TestPricesChangeWithoutReadingAgain(t *testing.T) {
	h := newHome(t)
	call := proctest.ClaudeCall{ID: "a", Session: "s", Model: "novel", Time: noon, Input: 1000, Output: 42}
	h.write("s", call.Line())
	if report := h.report(model.ByModel); !report.Totals.Unpriced() || !slices.Equal(report.UnpricedModels, []string{"novel"}) {
		t.Errorf("an unknown model gives %+v", report)
	}
	h.append("s", totalLine("s", "novel", 1, 1000, 5))
	call.ID, call.Time = "later", noon.Add(time.Hour)
	h.append("s", call.Line())
	if totals := h.report(model.ByModel).Totals; totals.CostUSD != 5 || totals.UnpricedTokens != 1042+cached {
		t.Errorf("with the agent's own cost for the first call, the totals are %+v", totals)
	}
	h.prices = []config.Price{{Model: "novel", Input: new(1.0), Output: new(1.0)}}
	if wantCost(t, h.report(model.ByModel).Totals.CostUSD, 2*(1042+cached)/1e6); h.read != 0 {
		t.Errorf("%d bytes were read again", h.read)
	}
}

func TestDaysAreThoseOfThePersonWhoAsks(t *testing.T) {
	h := newHome(t)
	var lines []string
	for i, text := range []string{"2026-11-01T04:30:00Z", "2026-11-01T18:14:59Z", "2026-11-01T18:15:00Z", "2026-11-02T04:30:00Z"} {
		at, _ := time.Parse(time.RFC3339, text)
		lines = append(lines, proctest.ClaudeCall{ID: text, Session: "s", Time: at, Input: 1 << i}.Line())
	}
	h.write("s", lines...)
	for name, want := range map[string]string{
		"UTC":              "2026-11-01=7 2026-11-02=8",
		"Asia/Kathmandu":   "2026-11-01=3 2026-11-02=12",
		"America/New_York": "2026-11-01=15", // a day of 25 hours
		"Pacific/Honolulu": "2026-10-31=1 2026-11-01=14",
	} {
		zone, err := time.LoadLocation(name)
		proctest.Must(t, err)
		request := h.request(model.ByDay)
		request.Zone = ZoneOf(noon.In(zone))
		if got := inputsOf(h.open().Report(t.Context(), request)); got != want {
			t.Errorf("in %s the days are %q, want %q", name, got, want)
		}
	}
}

func TestAQuotaIsShownUntilItResets(t *testing.T) {
	h := newHome(t)
	h.write("s", callLine("s", "a", 1))
	if h.report(model.ByDay).Totals.AtAPIPrices {
		t.Error("an account with no plan is taken for a subscription")
	}
	account := `{"cachedUsageUtilization":{"fetchedAtMs":1794300000000,"utilization":{"five_hour":{"utilization":99,` +
		`"resets_at":"2026-11-10T11:00:00Z"},"seven_day":{"utilization":12.5,"resets_at":"2026-11-12T09:00:00.5+00:00"},"seven_day_opus":null}}}`
	proctest.Must(t, os.WriteFile(filepath.Join(h.dir, ".claude.json"), []byte(account), 0o600))
	report := h.report(model.ByDay)
	if q := report.Quotas; len(q) != 1 || !strings.HasPrefix(q[0].Title(), "claude 7d") || q[0].UsedPercent != 12.5 ||
		q[0].ObservedAt.Unix() != 1794300000 || !report.Totals.AtAPIPrices {
		t.Errorf("the quotas are %+v, and the totals %+v", q, report.Totals)
	}
}

func TestASubagentThatOutlastsItsSessionsLastCallCountsOnce(t *testing.T) {
	h := newHome(t)
	later := func(id string, minutes, input int) string {
		return proctest.ClaudeCall{ID: id, Session: "s", Time: noon.Add(time.Duration(minutes) * time.Minute), Input: input, Output: 42}.Line()
	}
	bySubagent := strings.NewReplacer(`"isSidechain":false`, `"isSidechain":true`).Replace
	h.write("s", callLine("s", "a", 1), totalLine("s", "claude-sonnet-4-5", 3, 111, 5))
	h.write("s/subagents/agent-1", bySubagent(later("b", 5, 10)))
	wantCost(t, h.wantInputs(model.BySession, "s=111").Totals.CostUSD, 5)

	h.append("s", later("resumed", 60, 1000))
	h.write("s/subagents/agent-2", bySubagent(later("c", 61, 10_000)))
	h.wantInputs(model.BySession, "s=11111")
}
