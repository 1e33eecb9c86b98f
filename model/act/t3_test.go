package act

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func init() { standIns["t3-server"] = t3Server }

// t3Server starts Claude Code as T3 Code does: detached, on a pipe, and through a shell
// that leaves a watcher with the same arguments. This watcher never acts.
func t3Server(args []string) int {
	home := os.Getenv("HOME")
	_ = os.MkdirAll(home+"/.t3/userdata", 0o700)
	_ = os.WriteFile(home+"/.t3/userdata/server-runtime.json",
		fmt.Appendf(nil, `{"version":1,"pid":%d,"port":3773,"startedAt":%q}`, os.Getpid(), time.Now().Format(time.RFC3339Nano)), 0o600)
	script := `(while :; do sleep 600; done) >/dev/null & echo $! >"$0.watcher"; echo $$ >"$0"; exec "$@"`
	agent := exec.Command("sh", append([]string{"-c", script, args[0], "claude"}, args[1:]...)...)
	agent.Stdout, agent.SysProcAttr = io.Discard, &syscall.SysProcAttr{Setsid: true}
	_ = agent.Run()
	return idle(nil)
}

func TestAServersOrphanAndItsDuplicateAreFlagged(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f, id := newFixture(t), proctest.UUID()
	serve := func(name, flag string) (server, agent, watcher *proctest.Child) {
		server = f.Start("t3-server", name, flag, id, "--mcp-config", planted)
		agent, watcher = f.AwaitPID("proj/"+name), f.AwaitPID("proj/"+name+".watcher")
		proctest.Eventually(t, "it has its marker", func() bool { return f.Read(".claude/sessions/"+agent.Number()+".json") != "" })
		return server, agent, watcher
	}
	flagged := func(want ...model.Flag) {
		t.Helper()
		rows, row := f.rows(), f.row("claude:"+id)
		if slices.Sort(row.Flags); len(rows) != 2 || row.Status != model.Live || !slices.Equal(row.Flags, want) {
			t.Fatalf("want the server and one session with %v, got %+v", want, rows)
		}
	}
	file := f.Path(".t3/userdata/server-runtime.json")
	server, orphan, watcher := serve("first", "--session-id")
	f.expect(file, model.Live)
	flagged()

	server.Kill()
	f.expect(file, model.Stale)
	flagged(model.Orphan)
	f.refuses(resume(id), model.CodeLive)

	server, second, secondWatcher := serve("second", "--resume")
	flagged(model.Duplicate, model.Orphan)
	f.refuses(resume(id), model.CodeLive)

	f.keepsSecrets(f.do(stopPID(orphan.Number(), id)))
	f.gone(orphan, watcher)
	f.untouched(server, second, secondWatcher)
	flagged()
}
