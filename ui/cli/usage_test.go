package cli_test

import (
	"os"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// spend writes a transcript with one call of 20,342 tokens besides its input.
func (h home) spend(call proctest.ClaudeCall) {
	call.ID, call.Output = proctest.UUID(), 42
	h.Write(proctest.Transcript(".claude", call.Cwd, call.Session), call.Line())
}

func TestUsage(t *testing.T) {
	h := newHome(t)
	h.run("usage").exits(0).prints("^No model calls are on record")
	id, _ := h.dead("billing-retry", 0)
	session := model.TrimAgent(id, "claude")
	h.spend(proctest.ClaudeCall{Session: session, Cwd: h.Path("proj"), Input: 100_000})
	h.spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/gone/web", Model: "novel", Time: time.Now().AddDate(0, 0, -3), Input: 1})

	h.run("usage", "--by", "session").exits(0).prints(`billing-retry +claude +proj +100k +42 +20.0k +300 +120k +\$0.31\n`).
		prints(`web .* unpriced\ntotal .* 141k +\$0.31\+\n`).prints("leaves out 20.3k of 141k tokens, which are unpriced: novel")
	report := decode[model.UsageReport](h.run("usage", "--since", "1d", "--by", "project", "--agent", "claude", "--json").exits(0))
	if len(report.Rows) != 1 || report.Rows[0].Label != "proj" || report.Totals.TotalTokens != 120_342 || report.Totals.CostUSD != 0.308205 {
		t.Errorf("the report is %+v", report)
	}
	wall := decode[model.Snapshot](h.run("ls", "--json").exits(0))
	if used := wall.Sessions[0].Usage; used == nil || used.Usage != report.Totals || used.BurnUSDPerHour == 0 {
		t.Errorf("the row's usage is %+v, want %+v", used, report.Totals)
	}
	h.run("usage", "--by", "week").exits(2).complains("is not a grouping")
	h.run("usage", "--agent", "").exits(2).complains("is not an agent")
	h.run("usage", "--since", "soon").exits(2).complains("is not a time")
}

func TestUsageOfOtherHosts(t *testing.T) {
	h := newHome(t)
	hosts := h.remotes("new", "old")
	at := time.Date(2026, 11, 1, 20, 0, 0, 0, time.UTC)
	h.spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/api", Time: at, Input: 1})
	hosts[0].spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/api", Time: at, Input: 10})
	// This is how the first release answers a question that it does not know.
	hosts[1].script("bin/agentwall", `echo '{"agentwall":1}'; echo '{"update":{"version":1}}'; read -r question
echo '{"id":1,"refusal":{"reason":"its agentwall is too old for this","hint":"upgrade agentwall there"}}'; cat >/dev/null`)

	cmd := h.command("usage", "--host", "new", "--json")
	cmd.Env = h.Env("PATH="+h.Path("bin")+":"+os.Getenv("PATH"), "TZ=Asia/Tokyo")
	if rows := decode[model.UsageReport](h.finish(cmd).exits(0)).Rows; len(rows) != 1 || rows[0].InputTokens != 11 {
		t.Errorf("the days are %+v, want one with the calls of both hosts", rows)
	}
	got := h.ssh("usage", "--host", "new", "--host", "old", "--by", "project").exits(1).prints(`api +new +10 `).prints(`total +11 `)
	got.match("stderr", got.stderr, "the usage of old is missing: its agentwall is too old for this; upgrade agentwall there")
}
