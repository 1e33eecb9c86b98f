package act

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func refusedFor(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(AsRefusal(err).Reason, reason) {
		t.Errorf("got %v, want a refusal for %q", err, reason)
	}
}

// turnsDown checks that Apply refuses a plan, for the right reason.
func (f *fixture) turnsDown(plan model.Plan, reason string) {
	f.t.Helper()
	if result := f.apply(plan); result.Outcome != model.Refused || !strings.Contains(result.Summary, reason) {
		f.t.Errorf("got %+v, want a refusal for %q", result, reason)
	}
}

func (f *fixture) spares(plan model.Plan, pid int, why string) {
	f.t.Helper()
	if !slices.ContainsFunc(plan.Steps, func(s model.Step) bool { return s.Verb == model.Spare && s.PID == pid && s.Why == why }) {
		f.t.Errorf("the plan does not spare pid %d as %s: %+v", pid, why, plan)
	}
}

// inScope waits out the end of an exec, during which a process shows no HOME.
func (f *fixture) inScope(c *proctest.Child) *proctest.Child {
	f.t.Helper()
	proctest.Eventually(f.t, "it shows its HOME", func() bool { return slices.Contains(f.Processes(), c.Identity) })
	return c
}

func replacing(id string) model.Request {
	return model.Request{Action: model.Resume, Targets: []string{id}, Detach: true, Replace: true}
}

func TestWhatIsNoProcessOfOursIsNotSignallable(t *testing.T) {
	for reason, subject := range map[string]rows.Inspected{
		"is a thread":          {Presence: proc.Thread, Ours: true, InScope: true},
		"not a process":        {Presence: proc.Present, Process: proc.Process{Kernel: true}, Ours: true, InScope: true},
		"cannot be identified": {Presence: proc.Hidden, Ours: true, InScope: true},
		"belongs to other":     {Presence: proc.Present, User: "other", InScope: true},
	} {
		refusedFor(t, checkSignallable(42, subject), reason)
	}
}

func TestAClaimWithNoOwnerToStopDirectsNoSignal(t *testing.T) {
	unseen := locks.Claim{Verdict: locks.Verdict{Status: model.Live, Reason: "its holder cannot be seen"}}
	refusedFor(t, checkClaimHasOwner(unseen, "it"), "cannot be seen")
	refusedFor(t, newResumePlanner(new(draft)).replace(Row{Session: model.Session{Status: model.Live}, Claims: []locks.Claim{unseen}}), "cannot be seen")
	refusedFor(t, checkClaimHasOwner(locks.Claim{Role: model.Editor, Verdict: locks.Verdict{Status: model.Live, Owner: dead(0)}}, "it"), "editor")
}

func TestBoundariesAreKnownByTheirPrograms(t *testing.T) {
	for _, c := range []struct {
		comm    string
		program proc.Program
		want    agents.Boundary
	}{
		{"ssh", proc.Program{Exe: "/usr/bin/ssh", Argv: []string{"ssh: /tmp/socket [mux]"}}, agents.SSHMaster},
		{"ssh", proc.Program{Exe: "/usr/bin/ssh", Argv: []string{"ssh", "-fNM", "box"}}, agents.SSHMaster},
		{"ssh", proc.Program{Exe: "/usr/bin/ssh", Argv: []string{"ssh", "-oControlMaster=no", "box"}}, ""},
		{"PM2 v5.3.0: God", proc.Program{Exe: "/usr/bin/node"}, agents.ServiceManager},
		{"python3", proc.Program{Exe: "/usr/bin/python3", Script: "/usr/bin/supervisord"}, agents.ServiceManager},
		{"node", proc.Program{Exe: "/home/dev/.vscode-server/bin/node"}, agents.TextEditor},
		{"node", proc.Program{Exe: "/home/dev/.vscode-server/extensions/tool/node"}, ""},
	} {
		if got := agents.BoundaryOf(c.comm, c.program); got != c.want {
			t.Errorf("%+v is %q, want %q", c.program, got, c.want)
		}
	}
}

func TestTheTreeEndsAtWhatAClaimCallsAnEditorOrADaemon(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Server: sleeper("editor"), Tool: sleeper("daemon")})
	editor, daemon := f.AwaitPID("proj/editor"), f.AwaitPID("proj/daemon")
	f.Write(".claude/ide/4100.lock", editor.Number())
	f.Write(".claude/daemon.lock", proctest.Marker(daemon.Identity, "", "", ""))
	plan := f.Plan(stop(session.ID))
	f.spares(plan, editor.PID, "an editor")
	f.spares(plan, daemon.PID, "a shared daemon")
}

func TestTheTreeEndsAtADaemonWithNoClaim(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	// It has only just started, and so has no row. Only its program tells what it is.
	parent := f.Start("sh", "-c", "claude daemon run & echo $! >daemon; wait")
	daemon := f.AwaitPID("proj/daemon")
	proctest.Eventually(t, "it runs its program", func() bool { return f.Read("launches") != "" })
	if spared := f.Look(freshQuery).Descendants(parent.Identity).Spared; !slices.Equal(pidsOf(spared), sorted(daemon)) {
		t.Errorf("spared %+v", spared)
	}
}

func TestTheTreeEndsAtAgentwall(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	parent, _ := proc.Lookup(os.Getppid())
	if spared := f.Look(freshQuery).Descendants(parent.Identity).Spared; !slices.Contains(pidsOf(spared), os.Getpid()) {
		t.Errorf("spared %+v", spared)
	}
}

func TestADaemonWithSessionsUnderItIsNotStopped(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	daemon := f.Start("sh", "-c", "nvim & echo $! >editor; claude --session-id "+id+" & wait")
	editor, lock := f.AwaitPID("proj/editor"), f.Write(".claude/daemon.lock", proctest.Marker(daemon.Identity, "", "", ""))
	proctest.Eventually(t, "both run", func() bool {
		return f.row("claude:"+id).Status == model.Live && f.Look(freshQuery).Inspect(editor.PID).Boundary != ""
	})
	if row, _ := f.Check(lock); !slices.Equal(pidsOf(row.Processes), sorted(daemon)) {
		t.Errorf("the daemon has %+v", row.Processes)
	}
	f.refuses(stop(lock), model.CodeSharedDaemon, "1 session under it")
}

func TestASharedDaemonIsNotStoppedForOneSession(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	daemon := f.inScope(f.Bystander)
	refusedFor(t, (&stopPlanner{draft: f.draw(model.Request{Action: model.Undo, PID: new(daemon.Number())})}).stopOwner(Row{Shared: true}, daemon.Identity, true), "shared daemon")
}

func TestAnInconclusiveSessionHasNoLeftovers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, tree := f.busy("doubted")
	session.Kill()
	f.Write(".claude/sessions/7.json", `{"pid":7,"sessionId":"`+session.ID+`","pidDomain":"win32:x"}`)
	f.do(stopLeftovers)
	f.untouched(tree...)
}

func TestLeftoversThatCameAfterThePlanStay(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, tree := f.busy("late")
	plan := f.Plan(stopLeftovers)
	session.Kill()
	f.apply(plan)
	f.untouched(tree...)
}

func TestARefusedPlanStaysRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	plan := f.Plan(reap(f.Write("run/app.pid", f.Bystander.Number())))
	f.Write("run/app.pid", deadPID(0))
	f.turnsDown(plan, "live")
}

func TestApplyJudgesAgain(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	path := f.Write("run/app.pid", f.inScope(f.Bystander).Number())
	f.DeadClaude(id, "back by itself", dead(0))
	stopping, resuming := f.Plan(stop(path)), f.Plan(resume(id))
	proctest.Must(f.t, os.Chmod(path, 0o666))
	f.Claude(proctest.Claude{ID: id})
	f.turnsDown(stopping, "others can write")
	f.turnsDown(resuming, "is live")
}

func TestAKernelLockIsSeenAfterItsTakerHasExited(t *testing.T) {
	if proctest.Need(t, "flock"); !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	marker := f.DeadClaude(proctest.UUID(), "held", dead(0))
	f.Start("sh", "-c", `exec 9<"$0"; flock 9; `+sleeper("holder"), marker)
	f.AwaitPID("proj/holder")
	f.expect(marker, model.Live)
}

func TestARegistryIsNoTarget(t *testing.T) {
	t.Parallel()
	file, _ := locks.Stat(newFixture(t).Write("instances.json", "[]"))
	view := newFixture(t).Look(freshQuery)
	view.Rows = []Row{{Claims: []locks.Claim{{File: file, Entry: "first"}}}}
	_, err := resolve(view, file.Path)
	refusedFor(t, err, "registry of several owners")
}

func TestEachReasonToKeepAClaim(t *testing.T) {
	t.Parallel()
	d := reapPlanner{draft: newFixture(t).draw(undo)}
	d.view.AgentProcesses = []*world.Process{{Agent: d.Agents.Named("claude")}}
	claim := func(status model.Status, removal locks.Removal) locks.Claim {
		return locks.Claim{Agent: "claude", File: proc.File{UID: os.Getuid()}, Removal: removal, Verdict: locks.Verdict{Status: status, Expired: true}}
	}
	whole := claim(model.Stale, locks.Removal{WholeSession: true})
	for _, c := range []struct {
		claims []locks.Claim
		want   string
	}{
		{[]locks.Claim{claim(model.Inconclusive, locks.Removal{})}, "and expired"},
		{[]locks.Claim{claim(model.Stale, locks.Removal{Quiescent: true})}, "while claude runs"},
		{[]locks.Claim{whole, claim(model.Live, locks.Removal{})}, "every owner"},
		{[]locks.Claim{whole, claim(model.Inconclusive, locks.Removal{})}, "every owner"},
	} {
		if why := d.keeps(Row{Claims: c.claims}, c.claims[0], terms{}); why == nil || !strings.Contains(why.Reason, c.want) {
			t.Errorf("got %v, want %q", why, c.want)
		}
	}
}

func TestALiveSessionWithNoFileIsNotReaped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{})
	f.remember()
	proctest.Must(f.t, os.Remove(session.Marker))
	f.refuses(forced(session.ID), model.CodeLive)
}

func TestAFileThatChangedWhileItWasCopiedStays(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	path := f.Write("run/app.pid", deadPID(0))
	d := f.draw(reap(path)).action.(*reapAction).planner
	f.Write("run/app.pid", deadPID(1))
	groups, _ := d.copyAll()
	// It is as it was judged again, but the copy is of something else.
	proctest.Must(f.t, os.Chtimes(f.Write("run/app.pid", deadPID(0)), time.Time{}, d.reaps[0].files[0].ModTime))
	_ = locks.Remove(groups)
	f.present(true, path)
}

func TestAFullStateFolderRefusesTheReap(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	f.SmallDisk(".local/state")
	path := f.Write("run/app.pid", deadPID(0)+strings.Repeat(" ", 200<<10))
	f.turnsDown(f.Plan(reap(path)), "no copy")
	f.present(true, path)
}

func TestAnotherUsersClaimIsNeitherReapedNorResumed(t *testing.T) {
	t.Parallel()
	proctest.NeedRoot(t)
	f, id := newFixture(t), proctest.UUID()
	marker := f.DeadClaude(id, "theirs", dead(0))
	proctest.Must(f.t, os.Chown(marker, 54321, -1))
	f.refuses(forced(marker), model.CodeOtherUser)
	f.refuses(resume(id), model.CodeOtherUser)
	proctest.Must(f.t, os.Chown(marker, 0, -1))
	proctest.Must(f.t, os.Chown(f.Path(".claude"), 54321, -1))
	f.refuses(resume(id), model.CodeOtherUser)
}

func TestResumeNeedsATerminalForEachSession(t *testing.T) {
	t.Parallel()
	f, a, b := newFixture(t), proctest.UUID(), proctest.UUID()
	marker := f.DeadClaude(a, "a", dead(0))
	f.DeadClaude(b, "b", dead(1))
	f.refuses(model.Request{Action: model.Resume, Targets: []string{a, b}}, model.CodeNoTerminal)
	f.turnsDown(f.Plan(model.Request{Action: model.Resume, Targets: []string{a}}), "no terminal")
	f.present(true, marker)
}

func TestResumeDownSkipsWhatDiedLongAgo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.DeadClaude(proctest.UUID(), "old", dead(0))
	d := f.draw(resume())
	d.view.Time = time.Now().Add(48 * time.Hour)
	if proctest.Must(f.t, newResumePlanner(d).planAllDown()); len(d.Steps) != 1 || !strings.Contains(d.Steps[0].Why, "more than a day") {
		t.Errorf("%+v", d.Steps)
	}
}

func TestResumeNeverGuessesAConversation(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	refusedFor(t, newResumePlanner(f.draw(resume())).resumeRow(Row{Session: model.Session{Agent: "claude"}}), "nothing says which")

	f.DeadClaude(id, "maybe open", dead(0))
	f.Age(proctest.Transcript(f.Path(".claude"), f.Path("proj"), id), -time.Second)
	d := f.draw(resume())
	row := d.view.Rows[0]
	d.view.Rows = append(d.view.Rows, Row{
		Session: model.Session{Agent: "claude", Status: model.Live}, Owners: []proc.Identity{f.Bystander.Identity}, Conversation: locks.Conversation{Cwd: f.Path("proj")},
	})
	refusedFor(t, newResumePlanner(d).resumeRow(row), "may have this session open")
}

func TestReplaceKeepsTheGuardsOfStop(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.Claude(proctest.Claude{})
	plan := f.Plan(replacing(first.ID))
	first.Kill()
	second := f.Claude(proctest.Claude{ID: first.ID})
	f.turnsDown(plan, "another process owns")
	proctest.Must(f.t, os.Chmod(second.Marker, 0o666))
	f.refuses(replacing(first.ID), model.CodeUntrusted, "others can write")
	f.untouched(second.Child)
}

func TestResumeYieldsToAnotherUnderWay(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	f.DeadClaude(id, "wanted twice", dead(0))
	unlock, err := f.Store.Lock(fmt.Sprintf("resume-%x", sha256.Sum256([]byte("claude:"+id))), 0)
	proctest.Must(f.t, err)
	defer unlock()
	f.turnsDown(f.Plan(resume(id)), "under way")
}

func TestAnOwnerThatCameDuringTheStopEndsTheResume(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, send := f.Claude(proctest.Claude{}), f.Signal
	var rival proctest.Session
	arrive := sync.OnceFunc(func() { rival = f.Claude(proctest.Claude{ID: session.ID}) })
	f.Signal = func(id proc.Identity, signal syscall.Signal) error {
		arrive()
		return send(id, signal)
	}
	f.turnsDown(f.Plan(replacing(session.ID)), "is live")
	f.untouched(rival.Child)
}

func TestARefusalNamesThePIDThatWasGiven(t *testing.T) {
	t.Parallel()
	newFixture(t).refuses(stopPID(deadPID(0)), model.CodeNotRunning, "pid "+deadPID(0)+" is not running")
}

func TestResumeTakesNoLoosePrefixOfAConversation(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, start := range []string{"abcd1", "abcd2", "ef012"} {
		proctest.Must(f.t, os.Remove(f.DeadClaude(start+proctest.UUID()[5:], "on record", dead(0))))
	}
	f.refuses(resume("abcd"), model.CodeAmbiguous, "fits 2 conversations")
	f.refuses(resume("ef0"), model.CodeNotFound)
}

func TestWithNoLockToTakeNothingIsReapedOrResumed(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	marker := f.DeadClaude(id, "kept", dead(0))
	f.Write(".local/state/agentwall/locks", "a file where the folder should be")
	f.turnsDown(f.Plan(reap(id)), "no copy")
	f.turnsDown(f.Plan(resume(id)), "could not be kept out")
	f.present(true, marker)
}

func TestOnlyTheDeadAreDismissedAndOnlyConversationsPinned(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	targets := []string{f.Write("run/app.pid", f.Bystander.Number())}
	f.refuses(model.Request{Action: model.Dismiss, Targets: targets}, model.CodeLive)
	f.refuses(model.Request{Action: model.Pin, Targets: targets}, model.CodeNoConversation)
}

func TestAMissingProgramIsFoundOutBeforeAnythingIsTouched(t *testing.T) {
	f, id := newFixture(t), proctest.UUID()
	f.DeadClaude(id, "stranded", dead(0))
	f.Detached = tmuxLauncher{}
	t.Setenv("PATH", proctest.Bin(""))
	f.refuses(resume(id), model.CodeNoProgram, "tmux is not on the PATH")
	t.Setenv("PATH", f.Path("run"))
	f.refuses(resume(id), model.CodeNoProgram, "claude is not on the PATH")
}
