//go:build realagents

package realagents

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/model"

	"github.com/tidwall/gjson"
)

// pricedClaude is a model whose price both Claude Code and the price table know.
const pricedClaude = "claude-opus-4-5"

// headless is how an agent takes one prompt with no terminal. Each command ends with the prompt.
type headless struct {
	kind
	start, resume []string
	// delegate starts a subagent. Its arguments have a place for that one's prompt.
	delegate toolCall
	// fork has a turn in a copy of the session.
	fork func(b *box, session string)
	// ccusageCountsCopies says that ccusage counts again what a fork has copied.
	ccusageCountsCopies bool
}

var headlessAgents = []headless{
	{
		kind: claude, start: []string{"--model", pricedClaude, "-p"}, resume: []string{"--model", pricedClaude, "--continue", "-p"},
		delegate: toolCall{name: "Agent", arguments: `{"prompt":%q,"description":"a test","subagent_type":"general-purpose"}`},
		fork: func(b *box, session string) {
			b.prompt("claude", "--model", pricedClaude, "--resume", session, "--fork-session", "-p")
		},
	},
	{
		kind: codex, start: []string{"exec", "--skip-git-repo-check"}, resume: []string{"exec", "--skip-git-repo-check", "resume", "--last"},
		delegate: toolCall{"multi_agent_v1", "spawn_agent", `{"message":%q,"fork_context":true}`},
		fork:     func(b *box, session string) { b.prompt("codex", "exec", "--skip-git-repo-check", "fork", session) },
	},
	{
		kind: copilot, start: []string{"-p"}, resume: []string{"--allow-all-tools", "--continue", "-p"},
		delegate: toolCall{name: "task", arguments: `{"prompt":%q,"name":"a","description":"a test","agent_type":"general-purpose","mode":"sync"}`},
		fork:     forkCopilot, ccusageCountsCopies: true,
	},
	{
		kind: gemini, start: []string{"-p"}, resume: []string{"--yolo", "--resume", "latest", "-p"},
		delegate: toolCall{name: "invoke_agent", arguments: `{"prompt":%q,"agent_name":"generalist"}`},
		fork: func(b *box, session string) {
			b.prompt("gemini", "--session-file", b.onlyFile(".gemini/tmp/*/chats/*"+session[:8]+".jsonl"), "-p")
		},
		ccusageCountsCopies: true,
	},
	{
		kind: opencode, start: []string{"run"}, resume: []string{"run", "--continue"},
		delegate:            toolCall{name: "task", arguments: `{"prompt":%q,"description":"a test","subagent_type":"general"}`},
		fork:                func(b *box, session string) { b.prompt("opencode", "run", "--session", session, "--fork") },
		ccusageCountsCopies: true,
	},
}

// forkCopilot needs a terminal.
func forkCopilot(b *box, session string) {
	a := b.start(copilot, project, "--resume="+session)
	a.see(a.ready)
	b.insist("Copilot shows the command", func() { a.press("C-u"); a.press("/fork") }, func() bool { return a.shows("❯ /fork") })
	b.insist("Copilot forks", func() { a.press("Enter") }, func() bool { return a.shows("Forked from") })
	a.chat()
	b.await("the fork's call is on record", func() bool { return b.usage(copilot).Totals.Calls >= int64(len(b.model.served())) })
}

func TestUsageIsWhatTheModelServed(t *testing.T) {
	for _, h := range headlessAgents {
		t.Run(h.name, func(t *testing.T) {
			scenario(t, func(b *box) {
				b.prompt(append([]string{h.name}, h.start...)...)
				session := strings.TrimPrefix(b.wantServed(h.kind, "a session", 1, true).Rows[0].Key, h.name+":")

				subtask, task := b.model.task(""), b.model.task("")
				task.delegate = h.delegate
				task.delegate.arguments = fmt.Sprintf(h.delegate.arguments, subtask.prompt)
				b.run(slices.Concat([]string{h.name}, h.resume, []string{task.prompt})...)
				if calls := len(slices.DeleteFunc(b.model.served(), func(r reply) bool { return r.aside })); calls < 4 {
					b.Fatalf("the model was called %d times, so no subagent ran", calls)
				}
				report := b.wantServed(h.kind, "a resume with a subagent", 1, true)
				if h.kind == claude {
					b.wantClaudesOwnCost(session, report.Totals)
				}

				h.fork(b, session)
				report = b.wantServed(h.kind, "a fork", 2, !h.ccusageCountsCopies)
				if h.kind == claude {
					// A fork's own total goes on from its parent's. The fork is the cheaper of the two.
					b.wantClaudesOwnCost(strings.TrimPrefix(report.Rows[1].Key, "claude:"), report.Totals)
				}
			})
		})
	}
}

// prompt runs a command with a new prompt at its end.
func (b *box) prompt(argv ...string) {
	b.Helper()
	b.run(append(argv, b.model.task("").prompt)...)
}

func (b *box) onlyFile(pattern string) string {
	b.Helper()
	paths, _ := filepath.Glob(filepath.Join(home, pattern))
	if len(paths) != 1 {
		b.Fatalf("want one file like %s, got %q", pattern, paths)
	}
	return paths[0]
}

func (b *box) usage(k kind) (report model.UsageReport) {
	b.Helper()
	b.must(json.Unmarshal([]byte(b.run("agentwall", "usage", "--by", "session", "--agent", k.name, "--json")), &report))
	return report
}

// wantServed compares the usage with the model's ledger, kind by kind. Only Claude records the calls that it makes on the side.
func (b *box) wantServed(k kind, after string, sessions int, ccusageAgrees bool) model.UsageReport {
	b.Helper()
	var calls, total, aside int64
	for _, served := range b.model.served() {
		if served.aside {
			aside += served.totalTokens()
		}
		if !served.aside || k == claude {
			calls, total = calls+1, total+served.totalTokens()
		}
	}
	report := b.usage(k)
	got, second := report.Totals, gjson.Get(b.run("ccusage", k.name, "daily", "--offline", "--json"), "totals.totalTokens").Int()
	b.Logf("after %s: %d tokens in %d calls to be counted, %d on the side; agentwall has %d, ccusage %d",
		after, total, calls, aside, got.TotalTokens, second)
	if got.TotalTokens != total || got.OutputTokens != calls*outputTokens || got.CacheReadTokens != calls*cachedTokens {
		b.Errorf("after %s the totals are %+v", after, got)
	}
	if k == claude {
		second += aside
	}
	if ccusageAgrees && second != got.TotalTokens {
		b.Errorf("after %s ccusage disagrees", after)
	}
	if len(report.Rows) != sessions || len(report.Problems) > 0 {
		b.Fatalf("after %s, want %d sessions and no problems: %+v", after, sessions, report)
	}
	for _, row := range report.Rows {
		if row.Project != filepath.Base(project) {
			b.Errorf("%s is in the project %q", row.Key, row.Project)
		}
	}
	return report
}

// wantClaudesOwnCost compares a cost with the one that Claude wrote as it last left a session.
func (b *box) wantClaudesOwnCost(session string, got model.Usage) {
	b.Helper()
	transcript, err := os.ReadFile(b.onlyFile(".claude/projects/*/" + session + ".jsonl"))
	b.must(err)
	own := gjson.GetBytes(transcript, `..#(type=="cost-state")#|@reverse|0.totalCostUSD`).Float()
	b.Logf("Claude's own cost is $%.6f, and agentwall's $%.6f", own, got.CostUSD)
	if own < 0.02 || math.Abs(own-got.CostUSD) >= 0.0001 || got.UnpricedTokens > 0 {
		b.Errorf("the costs differ, or are too small to compare: %+v", got)
	}
}
