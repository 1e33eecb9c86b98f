package act

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func init() {
	for _, name := range []string{"codex", "copilot", "node"} {
		standIns[name] = holdAndRun
	}
}

// holdAndRun holds a flock on each file in $HOLD, runs $SCRIPT, and stays.
func holdAndRun([]string) int {
	for path := range strings.FieldsSeq(os.Getenv("HOLD")) {
		fd, _ := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		_ = syscall.Flock(fd, syscall.LOCK_EX)
	}
	_ = exec.Command("sh", "-c", os.Getenv("SCRIPT")).Start()
	return idle(nil)
}

func (f *fixture) standIn(env []string, argv ...string) *proctest.Child {
	cmd := f.Command(append([]string{proctest.Bin(argv[0])}, argv[1:]...)...)
	cmd.Env = f.Env(env...)
	return f.Home.Launch(cmd)
}

func (f *fixture) codexThread() (id, lock string) {
	id = proctest.UUID()
	f.Write(".codex/sessions/2026/01/02/rollout-x-"+id+".jsonl", `{"payload":{"cwd":"/"}}`+"\n"+`{"payload":{"type":"task_started","turn_id":"turn-`+id+`"}}`)
	return id, f.Write(".codex/thread-writer-locks/"+id+".lock", "")
}

// controlSocket plays the daemon's side, and returns the calls that changed something.
func (f *fixture) controlSocket() func() []string {
	var mu sync.Mutex
	var calls []string
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		for err == nil {
			var message []byte
			_, message, err = conn.Read(r.Context())
			request := gjson.ParseBytes(message)
			mu.Lock()
			if method := request.Get("method").Str; method == "turn/interrupt" || strings.HasSuffix(method, "/clean") {
				calls = append(calls, method+" "+request.Get("params.threadId").Str+" "+request.Get("params.turnId").Str)
			}
			mu.Unlock()
			_ = conn.Write(r.Context(), websocket.MessageText, fmt.Appendf(nil, `{"id":%d,"result":{"thread":{"status":{"type":"idle"}}}}`, request.Get("id").Int()))
		}
	}))
	_ = server.Listener.Close()
	dir := filepath.Dir(f.Write(".codex/app-server-control/other", ""))
	var err error
	if server.Listener, err = net.Listen("unix", filepath.Join(dir, "app-server-control.sock")); err != nil {
		f.t.Fatal(err)
	}
	server.Start()
	f.t.Cleanup(server.Close)
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(calls)
	}
}

func TestStopEndsOneThreadOfASharedDaemon(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, firstLock := f.codexThread()
	second, secondLock := f.codexThread()
	script := fmt.Sprintf("CODEX_THREAD_ID=%s sh -c '%s' & CODEX_THREAD_ID=%s sh -c '%s' & %s", first, sleeper("a"), second, sleeper("b"), sleeper("mcp"))
	daemon := f.standIn([]string{"HOLD=" + firstLock + " " + secondLock, "SCRIPT=" + script}, "codex", "app-server", "--managed-daemon")
	a, b, mcp := f.AwaitPID("proj/a"), f.AwaitPID("proj/b"), f.AwaitPID("proj/mcp")

	// With no control socket, a signal would be the only way, and it would end every thread.
	f.refuses(stop(first), model.CodeSharedDaemon)
	pidFile := f.Write(".codex/app-server-daemon/daemon.pid", `{"pid":`+daemon.Number()+`}`)
	calls := f.controlSocket()
	f.do(stop(first))
	if want := []string{"turn/interrupt " + first + " turn-" + first, "thread/backgroundTerminals/clean " + first + " "}; !slices.Equal(calls(), want) {
		t.Errorf("the daemon was asked %q", calls())
	}
	f.gone(a)
	f.untouched(daemon, b, mcp)
	f.refuses(forced(firstLock), model.CodeLive, "kernel lock")

	plan := fmt.Sprint(f.Plan(stop(pidFile)).Steps)
	if !strings.Contains(plan, first) || !strings.Contains(plan, second) {
		t.Errorf("a stop of the daemon does not name its threads: %s", plan)
	}
}

func TestACodexLockIsReapedOnlyUnderItsCoordinationLock(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, lock := f.codexThread()
	coordination := f.Write(".codex/thread-writer-locks/.coordination.lock", "")
	opener := f.standIn([]string{"HOLD=" + coordination, "SCRIPT=" + sleeper("held")}, "node")
	f.AwaitPID("proj/held")
	f.expect(id, model.Stale)
	if result := f.apply(f.Plan(reapAll)); result.Outcome != model.Failed || !strings.Contains(result.Summary, "its own lock") {
		t.Errorf("%+v", result)
	}
	f.present(true, lock)
	opener.Kill()
	f.do(reapAll)
	f.present(false, lock)
	f.present(true, coordination)
}

func TestCopilotLosesOnlyItsDeadMarkers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := proctest.UUID()
	dir := ".copilot/session-state/" + id + "/"
	kept := []string{f.Write(dir+"events.jsonl", "{}"), f.Write(dir+"workspace.yaml", "cwd: "+f.Path("proj")), f.Write(".cache/copilot/pkg/x/1/inuse.5.lock", deadPID(5))}
	reused := "inuse." + f.Bystander.Number()
	dead := []string{f.Write(dir+"inuse.9.lock", deadPID(0)), f.Write(dir+"inuse.9.hold", ""), f.Age(f.Write(dir+reused+".lock", f.Bystander.Number()), 1e12)}
	f.do(reapAll)
	f.present(false, dead...)
	f.present(true, kept...)

	// A resumed Copilot takes no lock until it is prompted.
	resumed := f.standIn([]string{"SCRIPT=" + sleeper("up")}, "copilot", "--resume="+id)
	f.AwaitPID("proj/up")
	f.refuses(resume(id), model.CodeLive, "pid "+resumed.Number())
}

func (f *fixture) gemini(name, pane string) (owner, far *proctest.Child) {
	script := f.Write("lib/@google/gemini-cli/gemini.js", "")
	owner = f.standIn([]string{"TMUX_PANE=" + pane, "SCRIPT=export GEMINI_CLI=1; " + detached(sleeper(name))}, "node", script)
	return owner, f.adopted("proj/" + name)
}

func TestGeminisDetachedChildrenAreToldApartByTheirTerminal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, firstFar := f.gemini("a", "%1")
	second, secondFar := f.gemini("b", "%2")
	f.do(stop("gemini:pid-" + second.Number()))
	f.gone(second, secondFar)
	f.untouched(first, firstFar)

	// With no terminal to go by, the child could be either's.
	third, thirdFar := f.gemini("c", "")
	f.restart().do(stopPID(third.Number()))
	f.restart().do(stopLeftovers)
	f.untouched(thirdFar)

	first.Kill()
	f.restart().do(stopLeftovers)
	f.gone(firstFar, thirdFar)
}

func TestAServerWithNoMarkIsRememberedFromAnEarlierLook(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, lock := f.codexThread()
	owner := f.standIn([]string{"HOLD=" + lock, "SCRIPT=" + sleeper("mcp")}, "codex", "--no-daemon")
	mcp := f.AwaitPID("proj/mcp")
	f.remember()
	owner.Kill()
	f.restart().do(stop(id))
	f.gone(mcp)
}

func TestGeminiStaysOneRowWhenItsLauncherDiesFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	script := f.Write("lib/@google/gemini-cli/gemini.js", "")
	launcher := f.standIn([]string{"GEMINI_MODEL=launcher's", "SCRIPT=GEMINI_MODEL=own SCRIPT='echo $PPID >child' exec node " + script}, "node", script)
	child, id := f.AwaitPID("proj/child"), "gemini:pid-"+launcher.Number()
	for _, dies := range []*proctest.Child{launcher, child} {
		f.restart().remember()
		if rows := f.restart().rows(); len(rows) != 1 || rows[0].ID != id || rows[0].Owners[0] != dies.Identity {
			t.Fatalf("%+v", rows)
		}
		if f.restart().row(id).Conversation.Env.Settings["GEMINI_MODEL"] != "launcher's" {
			t.Errorf("the child's variables have replaced those of the launch: %+v", f.row(id).Conversation.Env)
		}
		if f.restart().row(id).Has(model.Orphan) != (dies == child) {
			t.Errorf("only the child that outlives its launcher is an orphan: %+v", f.row(id))
		}
		dies.Kill()
	}
	if records, _ := f.Ledger.Read(); len(records) != 1 {
		t.Errorf("%d sessions are on record", len(records))
	}
}

func TestAPermissionPromptIsWaiting(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Status: "waiting", Tool: "true", Env: []string{`STANDIN_FIELDS=,"waitingFor":"permission prompt"`}})
	if row := f.row(session.RowID); row.State != model.Waiting || row.Doing != "allow true?" {
		t.Errorf("%s: %s", row.State, row.Doing)
	}
	// What a marker says of the work holds only while its owner lives.
	if session.Signal(syscall.SIGKILL); session.Wait().Signal != 9 || f.row(session.RowID).State != model.Down {
		t.Errorf("it is %s", f.row(session.RowID).State)
	}
}
