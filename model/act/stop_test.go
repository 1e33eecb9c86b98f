package act

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// busy starts a session with an MCP server, a tool and the tool's detached child.
func (f *fixture) busy(name string) (session proctest.Session, tree []*proctest.Child) {
	f.t.Helper()
	session = f.Claude(proctest.Claude{
		Name: name, Status: "busy", Args: []string{"--model", "sonnet"},
		Server: sleeper(name + ".mcp"), Tool: detached(sleeper(name+".far")) + "; " + sleeper(name+".tool"),
	})
	return session, []*proctest.Child{f.AwaitPID("proj/" + name + ".mcp"), f.AwaitPID("proj/" + name + ".tool"), f.adopted("proj/" + name + ".far")}
}

func TestStopEndsTheWholeTreeAndNothingOfTheNeighbour(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	target, tree := f.busy("target")
	neighbour, others := f.busy("neighbour")
	plan := f.Plan(stop(target.ID[:8]))
	var named []int
	for _, step := range plan.Steps {
		named = append(named, step.PID)
	}
	if slices.Sort(named); !slices.Equal(named, sorted(append(tree, target.Child)...)) {
		t.Fatalf("the plan names %v: %+v", named, plan.Steps)
	}
	f.untouched(append(tree, target.Child)...)
	if result := f.apply(plan); result.Outcome != model.Done {
		t.Fatal(result.Summary)
	}
	f.gone(append(tree, target.Child)...)
	f.untouched(append(others, neighbour.Child)...)
	if exit := target.Wait(); exit.Code != 143 {
		t.Errorf("the owner got no chance to exit in good order: %v", exit)
	}
	if row := f.row(target.RowID); row.ID != "" {
		t.Errorf("a session that we stopped is still on the wall, as %s", row.State)
	}
	if events := f.Store.Recent(); events[len(events)-1].Action != model.Stop {
		t.Errorf("the stop is not in the history: %+v", events)
	}
}

func TestPidsThatMeanEverythingAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Signal = func(id proc.Identity, signal syscall.Signal) error {
		f.sent = append(f.sent, sent{id, signal})
		return nil
	}
	for text, reason := range map[string]string{
		"0": "process group", "00": "process group", "": "empty", " ": "empty", "1": "init", "-1": "negative", "-42": "negative",
		"4294967295": "31 bits", "4294967296": "31 bits", "4294967297": "31 bits", "12abc": "whole number", "claude": "whole number",
		strconv.Itoa(proctest.DeadPID(0)): "not running", strconv.Itoa(os.Getpid()): "agentwall itself", strconv.Itoa(os.Getppid()): "agentwall itself",
	} {
		codes := map[string]model.Code{"init": model.CodeProtected, "agentwall itself": model.CodeProtected, "not running": model.CodeNotRunning}
		f.refuses(stopPID(text), cmp.Or(codes[reason], model.CodeBadPID), reason)
	}
	for _, text := range []string{"0", "", "-1", "4294967295", "4294967296", `{"pid":null}`, "{}"} {
		f.refuses(stop(f.Write("run/app.pid", text)), model.CodeInconclusive)
	}
	f.refuses(stop(""), model.CodeNotFound, "empty")
	f.refuses(stop(), model.CodeNoTarget)
}

func TestStopRefusesWhatIsNotOurs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	elsewhere := proctest.NewHome(t)
	f.refuses(stopPID(elsewhere.Bystander.Number()), model.CodeOutsideHome)
	f.refuses(stop(f.Write("run/far.pid", elsewhere.Bystander.Number())), model.CodeOutsideHome)
	session := elsewhere.Claude(proctest.Claude{})
	f.refuses(stop(session.ID), model.CodeNotFound)
	f.refuses(stop(session.Marker), model.CodeOutsideHome)
	f.untouched(session.Child)
}

func TestStopRefusesAnotherUsersProcessAndFile(t *testing.T) {
	t.Parallel()
	proctest.NeedRoot(t)
	f := newFixture(t)
	cmd := f.Command("sleep", "600")
	cmd.Dir, cmd.SysProcAttr.Credential = "/", &syscall.Credential{Uid: 54321, Gid: 54321}
	f.refuses(stopPID(f.Home.Launch(cmd).Number()), model.CodeOtherUser, "belongs to 54321")

	planted := f.Write("run/planted.pid", f.Bystander.Number())
	if err := os.Chown(planted, 54321, -1); err != nil {
		t.Fatal(err)
	}
	f.refuses(stop(planted), model.CodeUntrusted)
}

func TestAFileThatOthersCanWriteDirectsNoSignal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	path := f.Write("run/app.pid", f.Bystander.Number())
	for _, mode := range []os.FileMode{0o666, 0o620} {
		if err := os.Chmod(path, mode); err != nil {
			t.Fatal(err)
		}
		f.expect(path, model.Live)
		f.refuses(stop(path), model.CodeUntrusted, "others can write")
	}
}

func TestEditorsAndMultiplexersAreNeverTargets(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	editor := f.Start("sleep", "600")
	for _, content := range []string{editor.Number(), fmt.Sprintf(`{"pid":%d,"ideName":"Code"}`, editor.PID)} {
		f.refuses(stop(f.Write(".claude/ide/4100.lock", content)), model.CodeProtected, "editor")
		f.refuses(stopPID(editor.Number()), model.CodeProtected, "editor")
	}
	f.refuses(stopPID(f.Start(proctest.Bin("nvim")).Number()), model.CodeProtected, "editor")
	f.Terminal("shell", "true", 80, 24)
	f.refuses(stopPID(strings.TrimSpace(f.Tmux("display", "-p", "#{pid}"))), model.CodeProtected, "multiplexer")
}

func TestAVersionLockDirectsNoSignal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.refuses(stop(f.Write(".local/state/claude/locks/2.1.0.lock", fmt.Sprintf(`{"pid":%d}`, f.Bystander.PID))), model.CodeProtected, "guards a file")
}

func TestAReusedPidGetsNoSignalAndOnlyItsFileGoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	marker := f.DeadClaude(proctest.UUID(), "old", proc.Identity{PID: f.Bystander.PID, Start: f.Bystander.Start / 3})
	pidFile := f.Age(f.Write("run/app.pid", f.Bystander.Number()), time.Hour)
	for _, path := range []string{marker, pidFile} {
		f.expect(path, model.Reused)
		f.refuses(stop(path), model.CodeReused)
		f.refuses(stopPID(f.Bystander.Number()), model.CodeReused)
		f.do(reap(path))
		f.present(false, path)
	}
	f.untouched(f.Bystander)
}

func TestAPidReallyReusedBetweenPlanAndApply(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	session := f.Claude(proctest.Claude{})
	plans := []model.Plan{f.Plan(stop(session.ID)), f.Plan(stopPID(session.Number()))}
	session.Kill()
	var stranger *proctest.Child
	proctest.Eventually(t, "a stranger has the pid", func() bool {
		_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(session.PID-1)), 0)
		stranger = f.Start("sleep", "600")
		return stranger.PID == session.PID
	})
	f.expect(session.ID, model.Reused)
	for _, plan := range plans {
		if result := f.apply(plan); result.Outcome != model.Refused {
			t.Errorf("%s: %+v", plan.Title, result)
		}
	}
	f.do(reapAll)
	// With the file gone, only the identity in the plan stands between the stop and the stranger.
	if result := f.apply(plans[1]); result.Outcome != model.Refused {
		t.Errorf("after the reap: %+v", result)
	}
	f.untouched(stranger)
}

func TestApplyRefusesANewOwnerOfTheSameSession(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.Claude(proctest.Claude{})
	plan := f.Plan(stop(first.ID))
	first.Kill()
	second := f.Claude(proctest.Claude{ID: first.ID})
	if result := f.apply(plan); result.Outcome != model.Refused {
		t.Errorf("%+v", result)
	}
	f.untouched(second.Child)
}

func TestAZombieOwnerIsStaleAndGetsNoSignal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	cmd := f.Command("true")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Wait() }()
	proctest.Eventually(t, "it is a zombie", func() bool { p, _ := proc.Lookup(cmd.Process.Pid); return p.Zombie })
	path := f.Write("run/app.pid", strconv.Itoa(cmd.Process.Pid))
	f.expect(path, model.Stale)
	if f.do(stop(path)); len(f.sent) > 0 {
		t.Errorf("sent %v", f.sent)
	}
	f.refuses(stopPID(strconv.Itoa(cmd.Process.Pid)), model.CodeNotRunning)
}

func TestABystanderInTheSameProcessGroupSurvives(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Start("sh", "-c", "(sh -c '"+sleeper("mate")+"' &); "+sleeper("../run/app.pid"))
	mate, owner := f.adopted("proj/mate"), f.AwaitPID("run/app.pid")
	f.do(stop(f.Path("run/app.pid")))
	f.gone(owner)
	f.untouched(mate)
}

func TestWhatIgnoresTermGetsKillAfterTheGrace(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Start("sh", "-c", `trap "" TERM; `+sleeper("../run/app.pid"))
	owner := f.AwaitPID("run/app.pid")
	request := stop(f.Path("run/app.pid"))
	request.Grace = 300 * time.Millisecond
	began := time.Now()
	result := f.do(request)
	signals := slices.DeleteFunc(f.signalsTo(owner), func(s syscall.Signal) bool { return s == syscall.SIGSTOP })
	if !slices.Equal(signals, []syscall.Signal{syscall.SIGTERM, syscall.SIGCONT, syscall.SIGKILL}) || time.Since(began) < request.Grace {
		t.Errorf("sent %v within %v", signals, time.Since(began))
	}
	if f.gone(owner); !strings.Contains(result.Summary, "1 by KILL") {
		t.Error(result.Summary)
	}
}

func TestASuspendedOwnerIsLiveAndExitsOnTerm(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{})
	session.Signal(syscall.SIGSTOP)
	proctest.Eventually(t, "it shows as suspended", func() bool { return f.row(session.RowID).State == model.Suspended })
	f.expect(session.ID, model.Live)
	request := stop(session.ID)
	request.Grace = time.Minute
	if f.do(request); session.Wait().Code != 143 {
		t.Errorf("it ended with %v", session.Wait())
	}
}

func TestASurvivorIsReported(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Signal = func(proc.Identity, syscall.Signal) error { return syscall.EPERM }
	session := f.Claude(proctest.Claude{})
	if result := f.apply(f.Plan(stop(session.ID))); result.Outcome != model.Failed || !strings.Contains(result.Summary, "pid "+session.Number()) {
		t.Errorf("%+v", result)
	}
	// A stop that failed must not pass a later death off as ours.
	session.Kill()
	if row := f.row(session.RowID); row.State != model.Down {
		t.Errorf("it is %s: %s", row.State, row.Cause)
	}
}

func TestTheTreeEndsAtWhatServesOthers(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	f := newFixture(t)
	inner := proctest.UUID()
	session := f.Claude(proctest.Claude{Tool: strings.Join([]string{
		`tmux -f /dev/null new-session -d "sh ./in-pane"`,
		"nvim & echo $! >editor", "ssh-agent & echo $! >keys",
		"STANDIN_TOOL='" + sleeper("inner-tool") + "' claude --session-id " + inner + " & echo $! >inner",
		"until [ -e go ]; do sleep .05; done", sleeper("tool"),
	}, "\n"), Dir: f.projectWith("in-pane", detached(sleeper("from-pane"))+"; "+sleeper("pane"))})
	spared := []*proctest.Child{
		f.AwaitPID("proj/pane"), f.adopted("proj/from-pane"), f.AwaitPID("proj/editor"), f.AwaitPID("proj/keys"),
		f.AwaitPID("proj/inner"), f.AwaitPID("proj/inner-tool"),
	}
	f.Write("proj/go", "")
	tool := f.AwaitPID("proj/tool")
	proctest.Eventually(t, "the inner session is live", func() bool { return f.row("claude:"+inner).Status == model.Live })
	f = f.restart()

	plan := f.Plan(stop(session.ID))
	for _, why := range []string{"a terminal multiplexer", "an editor", "a key agent", "the owner of another session"} {
		if !slices.ContainsFunc(plan.Steps, func(s model.Step) bool { return s.Verb == model.Spare && s.Why == why }) {
			t.Errorf("the plan does not spare %s: %+v", why, plan.Steps)
		}
	}
	f.apply(plan)
	f.gone(session.Child, tool)
	f.untouched(spared...)
	if row := f.restart().row(session.RowID); row.Has(model.Leftovers) {
		t.Errorf("spared processes became leftovers: %+v", row.Processes)
	}
}

func (f *fixture) projectWith(name, script string) string {
	f.Write("proj/"+name, script)
	return f.Path("proj")
}

func TestADuplicateNeedsToBeToldWhichOwnerGoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, tree := f.busy("first")
	twin := f.Claude(proctest.Claude{ID: first.ID, Tool: sleeper("twin.tool")})
	twinTool := f.AwaitPID("proj/twin.tool")
	if row := f.row(first.RowID); !row.Has(model.Duplicate) || len(f.rows()) != 1 {
		t.Fatalf("flags %v in %d rows", row.Flags, len(f.rows()))
	}
	f.refuses(stop(first.ID), model.CodeAmbiguous, "2 live owners")
	f.refuses(stopPID(f.Bystander.Number(), first.ID), model.CodeNotOwner)
	f.do(stopPID(twin.Number(), first.ID))
	f.gone(twin.Child, twinTool)
	f.untouched(append(tree, first.Child)...)
}

func TestABackgroundWorkerIsStoppedItsOwnWay(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	worker := f.Claude(proctest.Claude{Env: []string{`STANDIN_FIELDS=,"kind":"bg"`}, Tool: sleeper("tool")})
	tool := f.AwaitPID("proj/tool")
	f.Write("fail-to-start", "the supervisor does not answer")
	if result := f.apply(f.Plan(stop(worker.ID))); result.Outcome != model.Failed || !strings.Contains(result.Summary, "does not answer") {
		t.Errorf("%+v", result)
	}
	f.untouched(worker.Child, tool)
	_ = os.Remove(f.Path("fail-to-start"))
	request := stop(worker.ID)
	request.Grace = time.Minute
	f.do(request)
	if f.gone(worker.Child, tool); len(f.signalsTo(worker.Child)) > 0 || !strings.Contains(f.Read("launches"), "|stop "+worker.ID[:8]) {
		t.Errorf("the worker was sent %v; ran %s", f.signalsTo(worker.Child), f.Read("launches"))
	}
}

func TestTargetsAreNeverNamesOrLoosePrefixes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a, b := f.Claude(proctest.Claude{ID: "abcd1" + proctest.UUID()[5:], Name: "billing"}), f.Claude(proctest.Claude{ID: "abcd2" + proctest.UUID()[5:]})
	f.refuses(stop("billing"), model.CodeNotFound)
	f.refuses(stop("abcd"), model.CodeAmbiguous, "fits 2 sessions")
	f.refuses(stop(a.ID, "nothing"), model.CodeNotFound)
	f.do(stop("abcd2"))
	f.gone(b.Child)
	f.do(reapAll)
	f.refuses(stop("abc"), model.CodeNotFound)
	f.untouched(a.Child)
}

func TestATwinsDeathAfterThePlanDoesNotWidenTheStop(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, tree := f.busy("first")
	twin := f.Claude(proctest.Claude{ID: first.ID})
	plan := f.Plan(stopPID(twin.Number(), first.ID))
	first.Kill()
	if result := f.apply(plan); result.Outcome != model.Done {
		t.Fatal(result.Summary)
	}
	f.gone(twin.Child)
	f.untouched(tree...)
}

func TestAServiceManagerIsNeverATarget(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.refuses(stopPID(f.Start(proctest.Bin("launchd")).Number()), model.CodeProtected, "service manager")
}
