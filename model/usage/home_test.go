package usage

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents/claude"
	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
	"agentwall/model/project"
	"agentwall/model/usage/prices"
	"agentwall/proc/proctest"
)

// cached is what every call reads from the cache and writes to it.
const cached = 20_300

var noon = time.Date(2026, 11, 10, 12, 0, 0, 0, time.UTC)

// home has a profile of Claude and a state folder. Each report opens the index anew, as a command does.
type home struct {
	t      *testing.T
	dir    string
	prices []config.Price
	// read is how many bytes the last report found to be new.
	read int64
}

func newHome(t *testing.T) *home { return &home{t: t, dir: t.TempDir()} }

func (h *home) path(name string) string {
	return filepath.Join(h.dir, ".claude/projects/p", name+".jsonl")
}

func (h *home) indexPath() string { return filepath.Join(h.dir, "state", indexFile) }

func (h *home) write(name string, lines ...string) {
	proctest.Must(h.t, os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	proctest.Must(h.t, os.WriteFile(h.path(name), []byte(strings.Join(lines, "")), 0o600))
}

func (h *home) append(name string, lines ...string) {
	file, err := os.OpenFile(h.path(name), os.O_WRONLY|os.O_APPEND, 0)
	proctest.Must(h.t, err)
	defer file.Close()
	_, err = file.WriteString(strings.Join(lines, ""))
	proctest.Must(h.t, err)
}

func (h *home) open() *Index {
	return Open(history.Open(filepath.Join(h.dir, "state")), locks.Bounds{Home: h.dir}, prices.New(h.prices))
}

func (h *home) sources() []Source {
	return []Source{{Agent: "claude", Root: filepath.Join(h.dir, ".claude"), Home: h.dir, Usage: claude.Definition().Usage}}
}

func (h *home) request(by model.UsageGrouping) Request {
	return Request{UsageQuery: model.UsageQuery{By: by}, Sources: h.sources(), Now: noon, ProjectOf: project.ByPath, Progress: new(Progress)}
}

func (h *home) report(by model.UsageGrouping) model.UsageReport {
	request := h.request(by)
	report := h.open().Report(h.t.Context(), request)
	h.read = request.Progress.Now().Total
	return report
}

// wantInputs checks the rows of a report by their input tokens, which the tests choose so that a sum tells its parts.
func (h *home) wantInputs(by model.UsageGrouping, want string) model.UsageReport {
	h.t.Helper()
	report := h.report(by)
	if got := inputsOf(report); got != want {
		h.t.Errorf("the input tokens are %q, want %q (problems: %v)", got, want, report.Problems)
	}
	return report
}

func inputsOf(report model.UsageReport) string {
	var rows []string
	for _, row := range report.Rows {
		rows = append(rows, fmt.Sprint(strings.TrimPrefix(row.Key, "claude:"), "=", row.InputTokens))
	}
	return strings.Join(rows, " ")
}

func callLine(session, id string, input int) string {
	return proctest.ClaudeCall{ID: id, Session: session, Cwd: "/work/api", Time: noon, Input: input, Output: 42}.Line()
}

func copyLine(session, origin, id string, input int) string {
	return proctest.ClaudeCall{ID: id, Session: session, Origin: origin, Time: noon, Input: input, Output: 42}.Line()
}

// totalLine is what Claude writes at its exit, a minute after noon.
func totalLine(session, model string, calls, input int, usd float64) string {
	return fmt.Sprintf(`{"type":"cost-state","sessionId":%q,"totalCostUSD":%g,"totalDuration":60000,"startTime":%d,"modelUsage":{%q:`+
		`{"inputTokens":%d,"outputTokens":%d,"cacheReadInputTokens":%d,"cacheCreationInputTokens":%d,"costUSD":%[2]g}},`+
		`"hasUnknownModelCost":false}`+"\n", session, usd, noon.UnixMilli(), model, input, 42*calls, 20_000*calls, 300*calls)
}

func wantCost(t *testing.T, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-7 {
		t.Errorf("the cost is %v, want %v", got, want)
	}
}
