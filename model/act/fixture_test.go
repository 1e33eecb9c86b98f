package act

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/proctest"
	"agentwall/proc/starter"
)

func TestMain(m *testing.M) { proctest.Main(m, standIns) }

// standIns are the programs that tests start besides Claude Code's.
var standIns = map[string]proctest.Program{"nvim": idle, "launchd": idle, "ssh-agent": idle, "detach": detach, "starter": runStarter}

func runStarter(args []string) int {
	fmt.Fprintln(os.Stderr, starter.Main(args[0]))
	return 1
}

func idle([]string) int {
	time.Sleep(time.Hour)
	return 0
}

// detach is setsid(1), which macOS lacks.
func detach(args []string) int {
	path, _ := exec.LookPath(args[0])
	_, _ = syscall.Setsid()
	_ = syscall.Exec(path, args, os.Environ())
	return 1
}

// fixture is a core confined to a temporary home. It notes every signal, and sends it for real.
type fixture struct {
	*proctest.Home
	*Core
	t *testing.T
	// Signal takes every signal of the core.
	Signal func(proc.Identity, syscall.Signal) error

	mu   sync.Mutex
	sent []sent
}

// signalHook is the real kernel, except that signals go to the fixture.
type signalHook struct {
	proc.Kernel
	fixture *fixture
}

func (h signalHook) Signal(id proc.Identity, signal syscall.Signal) error {
	return h.fixture.Signal(id, signal)
}

type sent struct {
	to     proc.Identity
	signal syscall.Signal
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	return (&fixture{Home: proctest.NewHome(t), t: t}).restart()
}

// restart is another agentwall on the same home, which has seen nothing yet.
func (f *fixture) restart() *fixture {
	next := &fixture{Home: f.Home, t: f.t}
	scope := scan.NewScope(f.Dir, true)
	scope.Dirs = []string{f.Path("run")}
	next.Core = New(watch.New(signalHook{proc.Native, next}, scope, builtin.All(), config.StateDir(f.Dir, nil)))
	next.Detached, next.Starter = next, []string{proctest.Bin("starter")}
	next.Signal = func(id proc.Identity, signal syscall.Signal) error {
		next.mu.Lock()
		defer next.mu.Unlock()
		next.sent = append(next.sent, sent{id, signal})
		return proc.Signal(id, signal)
	}
	return next
}

// Describe and Launch start a resumed agent as the test's own child.
func (f *fixture) Describe() (string, error) { return "as a child of the test", nil }

func (f *fixture) Environment() map[string]string { return nil }

func (f *fixture) Launch(_ string, command proc.Command) (Launched, error) {
	cmd := f.Command(command.Argv...)
	cmd.Dir, cmd.Env = command.Dir, proc.Environ(command.Env)
	return launchedChild{f.Home.Launch(cmd)}, nil
}

type launchedChild struct{ *proctest.Child }

func (launchedChild) WayThere() string { return "" }

func (launchedChild) Where() string               { return "the test" }
func (launchedChild) LastWords() string           { return "" }
func (launchedChild) Release()                    {}
func (launchedChild) Close()                      {}
func (c launchedChild) Ended() (*proc.Exit, bool) { return nil, !c.Running() }

func (f *fixture) signalsTo(c *proctest.Child) []syscall.Signal {
	f.mu.Lock()
	defer f.mu.Unlock()
	var signals []syscall.Signal
	for _, s := range f.sent {
		if s.to == c.Identity {
			signals = append(signals, s.signal)
		}
	}
	return signals
}

func (f *fixture) rows() []Row {
	return f.Look(scan.Query{Depth: scan.Fresh}).Rows
}

// row is the row with this id. It has no id if the wall has no such row.
func (f *fixture) row(id string) Row {
	rows := f.rows()
	if i := slices.IndexFunc(rows, func(row Row) bool { return row.ID == id }); i >= 0 {
		return rows[i]
	}
	return Row{}
}

func (f *fixture) expect(target string, want model.Status) {
	f.t.Helper()
	if row, err := f.Check(target); err != nil || row.Status != want {
		f.t.Fatalf("%s is %q (%s, %v), want %s", target, row.Status, row.Reason, err, want)
	}
}

func (f *fixture) apply(plan model.Plan) model.Result { return f.Apply(f.t.Context(), plan, nil) }

// do plans and applies a request, which must succeed.
func (f *fixture) do(request model.Request) model.Result {
	f.t.Helper()
	result := f.apply(f.Plan(request))
	if result.Outcome != model.Done {
		f.t.Fatalf("%s %v: %s: %s", request.Action, request.Targets, result.Outcome, result.Summary)
	}
	return result
}

// refuses checks that a request is refused for the right reason, with a hint and without a signal.
// Words tell apart the guards that share a code, or are what a person must be told.
func (f *fixture) refuses(request model.Request, code model.Code, words ...string) {
	f.t.Helper()
	reason := strings.Join(words, " ")
	before := len(f.sent)
	plan := f.Plan(request)
	if plan.Refusal == nil {
		f.t.Fatalf("%s %v was not refused: %+v", request.Action, request.Targets, plan.Steps)
	}
	result := f.apply(plan)
	rightRefusal := result.Outcome == model.Refused && result.Code == code && strings.Contains(result.Summary, reason)
	if !rightRefusal || result.Hint == "" || len(f.sent) > before {
		f.t.Fatalf("want a refusal (%s) for %q with a hint and no signal, got %+v and %v", code, reason, result, f.sent[before:])
	}
}

func (f *fixture) gone(children ...*proctest.Child) {
	f.t.Helper()
	for i, c := range children {
		if c.Running() {
			f.t.Errorf("process %d (pid %d) survived", i, c.PID)
		}
	}
}

func (f *fixture) untouched(children ...*proctest.Child) {
	f.t.Helper()
	for i, c := range children {
		if !c.Running() || len(f.signalsTo(c)) > 0 {
			f.t.Errorf("process %d (pid %d) was sent %v, and runs: %v", i, c.PID, f.signalsTo(c), c.Running())
		}
	}
}

func (f *fixture) present(want bool, paths ...string) {
	f.t.Helper()
	for _, path := range paths {
		if _, err := os.Lstat(path); (err == nil) != want {
			f.t.Errorf("%s is there: %v, want %v", path, err == nil, want)
		}
	}
}

func stop(targets ...string) model.Request {
	return model.Request{Action: model.Stop, Targets: targets}
}
func reap(targets ...string) model.Request {
	return model.Request{Action: model.Reap, Targets: targets}
}

func stopPID(pid string, targets ...string) model.Request {
	return model.Request{Action: model.Stop, PID: &pid, Targets: targets}
}

func resume(targets ...string) model.Request {
	return model.Request{Action: model.Resume, Targets: targets, Detach: true}
}

var (
	reapAll = model.Request{Action: model.Reap, All: true}
	undo    = model.Request{Action: model.Undo}
)

// sleeper is a script that leaves its pid in a file of the home, and stays.
func sleeper(name string) string { return "echo $$ >" + name + "; exec sleep 600" }

// detached runs a script in a kernel session of its own, with no parent left.
func detached(script string) string {
	return "(detach sh -c '" + script + "' &)"
}

func pidsOf(members []model.Member) []int {
	var pids []int
	for _, m := range members {
		pids = append(pids, m.PID)
	}
	slices.Sort(pids)
	return pids
}

func sorted(children ...*proctest.Child) []int {
	var pids []int
	for _, c := range children {
		pids = append(pids, c.PID)
	}
	slices.Sort(pids)
	return pids
}

// adopted waits until a process's parent is no longer the test's.
func (f *fixture) adopted(name string) *proctest.Child {
	f.t.Helper()
	c := f.AwaitPID(name)
	proctest.Eventually(f.t, name+" has lost its parent", func() bool {
		p, _ := proc.Lookup(c.PID)
		return !slices.ContainsFunc(f.Processes(), func(id proc.Identity) bool { return id.PID == p.PPID })
	})
	return c
}
