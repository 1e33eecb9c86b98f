//go:build realagents

package realagents

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// claudeAgents is Claude Code's own list of its live sessions.
func (b *box) claudeAgents() gjson.Result {
	b.Helper()
	return gjson.Parse(b.run("claude", "agents", "--json"))
}

func (b *box) removed(claims []model.Claim) {
	b.Helper()
	for _, claim := range claims {
		if _, err := os.Stat(claim.Path); claim.Path != "" && err == nil {
			b.Fatalf("%s is still there", claim.Path)
		}
	}
}

func TestClaudeStatesAgreeWithItsOwnList(t *testing.T) {
	scenario(t, func(b *box) {
		working, waiting, idle := b.start(claude, project), b.start(claude, project), b.start(claude, project)
		tools := working.work()
		waiting.ask()
		idle.chat()
		want := map[string]string{"busy": "live working", "waiting": "live waiting", "idle": "live idle"}
		panes := map[string]string{"busy": working.pane, "waiting": waiting.pane, "idle": idle.pane}
		var listed gjson.Result
		b.await("Claude Code lists one session in each state", func() bool {
			listed = b.claudeAgents()
			return len(listed.Array()) == 3 && listed.Get(`#(status=="idle")`).Exists()
		})
		rows, byStatus := b.rows(claude), map[string]model.Session{}
		for _, own := range listed.Array() {
			status := own.Get("status").Str
			i := slices.IndexFunc(rows, func(s model.Session) bool { return s.SessionID == own.Get("sessionId").Str })
			if i < 0 || reading(rows[i]) != want[status] || rows[i].Claims[0].PID != int(own.Get("pid").Int()) || rows[i].Pane == nil || rows[i].Pane.ID != panes[status] {
				b.Fatalf("Claude Code lists %s, and the wall has %+v", own, rows)
			}
			byStatus[status] = rows[i]
		}
		if len(rows) != 3 || len(byStatus) != 3 {
			b.Fatalf("Claude Code lists %s, and the wall has %+v", listed, rows)
		}

		b.act("stop", byStatus["busy"].ID)
		b.gone("the stopped session's tools", tools...)
		if agents, servers := b.claudeAgents().Array(), claude.servers(); len(agents) != 2 || len(servers) != 2 {
			b.Fatalf("want the two neighbours and their MCP servers, got %v and %v", agents, servers)
		}
	})
}

func TestClaudeKilledMidToolComesBackFromTheDashboard(t *testing.T) {
	scenario(t, func(b *box) {
		a := b.start(claude, elsewhere)
		first := a.chat()
		leftovers := slices.Concat(a.work(), claude.servers())
		b.kill(claude.own()...)
		dead := a.row("stale down leftovers")
		b.lists(dead.Leftovers(), leftovers...)

		wall := b.terminal(project, "agentwall")
		wall.see(`claude +stale +down`)
		// Nothing saw it run, so its pane is not known.
		a.terminal = a.reusedOr(func() {
			wall.press("R")
			wall.see("y confirm")
			b.insist("the dialog closes", func() { wall.press("y") }, func() bool { return !wall.shows("y confirm") })
			wall.see(`claude +live`)
		})
		b.gone("the leftovers", leftovers...)
		b.removed(dead.Claims)
		a.remembers(first)
		if back := a.row("live idle"); back.ID != dead.ID {
			b.Fatalf("%s came back as %s", dead.ID, back.ID)
		}
	})
}

func TestClaudePIDReusedByAStranger(t *testing.T) {
	scenario(t, func(b *box) {
		a := b.start(claude, project)
		a.chat()
		pid := a.row("live idle").Claims[0].PID
		b.kill(append(claude.servers(), claude.own()...)...)
		var stranger proc.Identity
		// Any new thread in the box can take the number first.
		b.await("a stranger has the pid", func() bool {
			b.must(os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(pid-1)), 0))
			stranger = b.spawn("sleep", "3600")
			return stranger.PID == pid
		})
		row := a.row("reused down")
		b.refused("stop", row.ID)
		b.act("reap", row.ID)
		b.removed(row.Claims)
		b.running("the stranger", stranger)
		if _, err := os.Stat(proctest.Transcript(home+"/.claude", project, row.SessionID)); err != nil {
			b.Fatal(err)
		}
	})
}

func TestClaudeTwinIsFlagged(t *testing.T) {
	scenario(t, func(b *box) {
		a := b.start(claude, project)
		a.chat()
		row, original := a.row("live idle"), claude.own()
		b.refused("resume", row.ID, "--detach")
		b.start(claude, project, "--resume", row.SessionID)
		claims := a.row("live idle duplicate").Claims
		b.refused("stop", row.ID)
		twin := slices.IndexFunc(claims, func(c model.Claim) bool { return c.PID != row.Claims[0].PID })
		b.act("stop", row.ID, "--pid", strconv.Itoa(claims[twin].PID))
		a.row("live idle")
		b.running("the original", original...)
	})
}

func TestClaudeBackgroundWorkerStopsForGood(t *testing.T) {
	scenario(t, func(b *box) {
		job := b.model.task(allowedTool)
		b.run("claude", "--bg", job.prompt)
		tools := b.tools(job)
		row := b.row(claude, project, "live working")
		b.act("stop", row.ID)
		b.gone("the worker's tools", tools...)
		// The supervisor takes up to 16 s to respawn a worker that was merely signalled.
		if within(20*time.Second, func() bool {
			time.Sleep(time.Second)
			return slices.ContainsFunc(b.rows(claude), func(s model.Session) bool { return s.Status == model.Live })
		}) {
			b.Fatal("the worker is back")
		}
		if own := b.claudeAgents().Get(fmt.Sprintf(`#(sessionId==%q)`, row.SessionID)); own.Get("pid").Exists() {
			b.Fatalf("Claude Code still lists %s", own)
		}
	})
}

func TestClaudeOrphanedByItsLauncher(t *testing.T) {
	scenario(t, func(b *box) {
		id, job := proctest.UUID(), b.model.task(allowedTool)
		server := b.spawn("launcher", job.prompt, "--session-id="+id)
		tools := b.tools(job)
		b.row(claude, project, "live working")
		orphan := claude.own()
		b.kill(server)
		b.row(claude, project, "live working orphan")
		b.refused("resume", id, "--detach")
		b.running("the orphan and its tools", slices.Concat(orphan, tools)...)

		// A restarted server resumes the session without asking anyone.
		second := b.model.task(allowedTool)
		b.spawn("launcher", second.prompt, "--resume="+id)
		kept := b.tools(second)
		b.row(claude, project, "live working duplicate orphan")
		b.act("stop", id, "--pid", strconv.Itoa(orphan[0].PID))
		b.gone("the orphan and its tools", slices.Concat(orphan, tools)...)
		b.running("the second owner's tools", kept...)
		b.row(claude, project, "live working")
	})
}
