package watch

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestChangesShowWithoutARefresh(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	w := startWatcher(t, h, never)

	session := h.Claude(proctest.Claude{})
	w.await(session.RowID, model.Live)
	session.Kill()
	w.await(session.RowID, model.Stale)

	// A folder that appears later, and one that is replaced.
	lock := h.Write(".claude/ide/4100.lock", h.Bystander.Number())
	w.await("claude-ide:"+lock, model.Live)
	if err := os.Rename(h.Path(".claude/ide"), h.Path(".claude/ide.old")); err != nil {
		t.Fatal(err)
	}
	w.await("claude-ide:"+lock, "")
	w.await("claude-ide:"+h.Write(".claude/ide/4200.lock", strconv.Itoa(proctest.DeadPID(0))), model.Stale)
}

func TestABadFileOrFolderIsAProblemAndSpoilsNothing(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	session := h.Claude(proctest.Claude{})
	fifo := h.Path(".claude/sessions/5.json")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("ide", h.Path(".claude/ide")); err != nil {
		t.Fatal(err)
	}
	h.Write(".local/state/agentwall/sessions.json", "{torn")
	scope := scan.NewScope(h.Dir, true)
	scope.Dirs = []string{h.Path("missing")}
	view := New(proc.Native, scope, builtin.All(), config.StateDir(h.Dir, nil)).Look(scan.Query{})
	if find(view.Rows, session.RowID).Status != model.Live || find(view.Rows, "claude:"+fifo).Status != model.Inconclusive {
		t.Errorf("%+v", view.Rows)
	}
	for _, want := range []string{"FIFO", "symbolic links", "damaged", "no such file"} {
		if !strings.Contains(fmt.Sprint(view.Problems), want) {
			t.Errorf("no problem says %q: %v", want, view.Problems)
		}
	}
}

func TestEveryProfileOfARunningAgentIsFound(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	session := h.Claude(proctest.Claude{Env: []string{"CLAUDE_CONFIG_DIR=" + h.Path("work")}})
	lock := h.Write("work/ide/4100.lock", h.Bystander.Number())
	view := engineOf(h).Look(scan.Query{})
	if claims := find(view.Rows, session.RowID).Claims; len(claims) != 1 || claims[0].Path != session.Marker || find(view.Rows, "claude-ide:"+lock).ID == "" {
		t.Errorf("%+v", view.Rows)
	}
}

func TestASessionsOtherLocksJoinItsRow(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	session := h.Claude(proctest.Claude{})
	h.Write(".local/state/claude/locks/2.1.0#"+session.Number()+".lock", `{"pid":`+session.Number()+`}`)
	h.Write("proj/.claude/scheduled_tasks.lock", proctest.Marker(session.Identity, "an-older-id", "", ""))
	daemon := h.Write(".claude/daemon.lock", proctest.Marker(h.Bystander.Identity, "", "", ""))
	rows := engineOf(h).Look(scan.Query{}).Rows
	if row := find(rows, session.RowID); len(rows) != 2 || len(row.Claims) != 3 || len(row.Flags) > 0 || find(rows, "claude:"+daemon).Role != model.Daemon {
		t.Errorf("%+v", rows)
	}
}

func TestARowHasItsBranchPaneAndPorts(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	h := proctest.NewHome(t)
	h.Write("main/.git/worktrees/proj/HEAD", "ref: refs/heads/fix/retry\n")
	h.Write("proj/.git", "gitdir: ../main/.git/worktrees/proj\n")
	id := proctest.UUID()
	h.Write("proj/serve.pl", `use IO::Socket; $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1); open F, ">port"; print F $s->sockport; close F; sleep 600`)
	h.Terminal("work", "STANDIN_TOOL='"+proctest.Need(t, "perl")+" serve.pl' claude --session-id "+id, 80, 24)
	var row model.Session
	proctest.Eventually(t, "it has a marker and a port", func() bool {
		engine := engineOf(h)
		row = findSession(engine.Show(engine.Look(scan.Query{}), scan.Full).Sessions, "claude:"+id)
		port, _ := os.ReadFile(h.Path("proj/port"))
		return len(row.Ports) == 1 && strconv.Itoa(row.Ports[0]) == string(port)
	})
	if row.Branch != "fix/retry" || row.Pane == nil || row.Pane.Label != "work:0.0" {
		t.Errorf("branch %q, pane %+v", row.Branch, row.Pane)
	}
}

func TestNothingReadReachesASnapshotUncleaned(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	const escape = `\u001b]0;x\u0007\u001b[31m\u202e`
	h.Write(".claude/sessions/9.json", `{"pid":9,"sessionId":"a`+escape+`","cwd":"/`+escape+`","name":"n`+escape+`","pidDomain":"`+escape+`x"}`)
	h.Write("run/\x1b[2Jx.pid", "\x1b[2J")
	view := engineOf(h).Look(scan.Query{})
	text, _ := json.Marshal(view.Snapshot())
	if len(view.Rows) != 2 || slices.ContainsFunc([]string{`\u001b`, `\u0007`, "\u202e"}, func(bad string) bool { return strings.Contains(string(text), bad) }) {
		t.Errorf("%s", text)
	}
}

func TestOldDeadRowsThatAreNotRereadStillFollowTheirFiles(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	id := proctest.UUID()
	h.Age(h.DeadClaude(id, "old", proc.Identity{PID: proctest.DeadPID(0), Start: 1}), 72*time.Hour)
	h.Age(proctest.Transcript(h.Path(".claude"), h.Path("proj"), id), 72*time.Hour)
	for i := range manyRows + 2 {
		h.Age(h.Write(fmt.Sprintf("run/%d.pid", i), strconv.Itoa(proctest.DeadPID(i))), 72*time.Hour)
	}
	w := startWatcher(t, h, never)
	w.await("pidfile:"+h.Write("run/0.pid", h.Bystander.Number()), model.Live)
	_ = os.Remove(h.Path("run/1.pid"))
	w.await("pidfile:"+h.Path("run/1.pid"), "")
	w.await(h.Claude(proctest.Claude{ID: id}).RowID, model.Live)
	if rows := w.snapshot().Sessions; len(rows) != manyRows+2 {
		t.Errorf("%d rows, want %d", len(rows), manyRows+2)
	}
}
