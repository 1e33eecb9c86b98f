package act

// These tests ask single guards about rows and claims that are hard to bring about on a machine.

import (
	"os"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/tree"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// expectRefusal wants a code, and some words in the hint.
func expectRefusal(t *testing.T, got *model.Refusal, code model.Code, hint string) {
	t.Helper()
	if got == nil || got.Code != code || !strings.Contains(got.Hint, hint) {
		t.Errorf("got %#v, want the code %s and a hint with %q", got, code, hint)
	}
}

func TestAPlanForAnUnknownActionIsRefused(t *testing.T) {
	t.Parallel()
	newFixture(t).turnsDown(model.Plan{Request: model.Request{Action: "dance"}}, `there is no action "dance"`)
}

func TestAFileOfAnotherDiskWithTheSameInodeIsNoTarget(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	file, err := locks.Stat(f.Write("app.pid", ""))
	proctest.Must(t, err)
	file.Dev++
	view := f.Look(freshQuery)
	view.Rows = []Row{{Claims: []locks.Claim{{File: file}}}}
	_, err = resolvePath(view, file.Path)
	refusedFor(t, err, "is not a lock or pid file")
}

func TestAProcessThatIsOnlyNamedLikeInitIsSignallable(t *testing.T) {
	script := rows.Inspected{Presence: proc.Present, Name: "init", Ours: true, InScope: true}
	proctest.Must(t, checkSignallable(42, script))
}

func TestAnInconclusiveClaimSaysHowElseToStopIt(t *testing.T) {
	expectRefusal(t, whyNoSignal(model.Claim{Status: model.Inconclusive, PID: 42}, "it"), model.CodeInconclusive, "stop it where it runs")
	expectRefusal(t, whyNoSignal(model.Claim{Status: model.Inconclusive}, "it"), model.CodeInconclusive, "--pid N")
}

func TestAStopWithNoOwnerToChooseGivesTheFirstReason(t *testing.T) {
	untrusted := func(owner proc.Identity) locks.Claim {
		return locks.Claim{PID: owner.PID, Verdict: locks.Verdict{Status: model.Live, Owner: owner, NoSignal: "others can write it"}}
	}
	stale := locks.Claim{PID: dead(2).PID, Verdict: locks.Verdict{Status: model.Stale}}
	twins := target{row: Row{Owners: []proc.Identity{dead(0), dead(1)}}, claims: []locks.Claim{untrusted(dead(0)), untrusted(dead(1)), stale}}
	for pid, want := range map[int]model.Code{0: model.CodeUntrusted, stale.PID: model.CodeNotRunning, dead(3).PID: model.CodeNotOwner} {
		if _, err := chooseOwner(twins, pid); err == nil || AsRefusal(err).Code != want {
			t.Errorf("with the pid %d: got %#v, want the code %s", pid, err, want)
		}
	}
}

func TestALiveClaimDoesNotCastDoubtOnTheNumberInIt(t *testing.T) {
	// The owner is another process, as when it runs in a container and has that number there.
	claim := locks.Claim{PID: dead(0).PID, Verdict: locks.Verdict{Status: model.Live, Owner: dead(1)}}
	proctest.Must(t, checkPIDNotInDeadLock(&rows.Result{Rows: []Row{{Claims: []locks.Claim{claim}}}}, dead(0)))
}

func TestAnInconclusiveClaimSaysWhatWouldReapIt(t *testing.T) {
	claim := model.Claim{Path: "/run/app.pid", Status: model.Inconclusive}
	expectRefusal(t, terms{}.whyKept(claim), model.CodeInconclusive, "reap --force /run/app.pid")
	claim.Expired = true
	expectRefusal(t, terms{}.whyKept(claim), model.CodeInconclusive, "--expired")
}

func TestARowWithNoFileIsReapedOnlyIfItIsDown(t *testing.T) {
	row := model.Session{Status: model.Stale, State: model.Down}
	if objection := Available(model.Reap, row); objection != nil {
		t.Errorf("a row that is down: %v", objection)
	}
	row.State, row.Claims = model.Ended, []model.Claim{{PID: 42, Status: model.Stale}}
	expectRefusal(t, Available(model.Reap, row), model.CodeNothingToDo, "dismiss")
}

func TestAClaimIsKeptNoLongerThanItsReasonLasts(t *testing.T) {
	t.Parallel()
	nothingRuns := &rows.Result{Forest: &tree.Forest{Sessions: &tree.Sessions{World: &world.World{}}}}
	p := reapPlanner{draft: &draft{Core: newFixture(t).Core, view: nothingRuns}}
	claim := func(status model.Status, removal locks.Removal) locks.Claim {
		return locks.Claim{Agent: "claude", File: proc.File{UID: os.Getuid()}, Removal: removal, Verdict: locks.Verdict{Status: status}}
	}
	whole := claim(model.Stale, locks.Removal{WholeSession: true})
	for name, c := range map[string]struct {
		claims []locks.Claim
		terms  terms
	}{
		"its agent has quit":                       {[]locks.Claim{claim(model.Stale, locks.Removal{Quiescent: true})}, terms{}},
		"every owner of its session is gone":       {[]locks.Claim{whole, claim(model.Reused, locks.Removal{})}, terms{}},
		"the reap is forced to take the other too": {[]locks.Claim{whole, claim(model.Inconclusive, locks.Removal{})}, terms{force: true}},
	} {
		if why := p.keeps(Row{Claims: c.claims}, c.claims[0], c.terms); why != nil {
			t.Errorf("%s, and it is %s", name, why.Reason)
		}
	}
	// Running agentwall as the other user would not help.
	theirs := claim(model.Live, locks.Removal{})
	theirs.File.UID++
	expectRefusal(t, p.keeps(Row{}, theirs, terms{}), model.CodeLive, "stop its owner")
}

func TestALookNeverAddsAnOwnerThatThePlanLeftOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Tool: sleeper("tool")})
	tool := f.AwaitPID("proj/tool")
	k := newKiller(f.Core, nil, []stopJob{{rows: []Row{f.row(session.RowID)}, owner: session.Identity}})
	if k.look(freshQuery.Depth); k.known[tool.Identity] == nil || k.known[session.Identity] != nil {
		t.Errorf("the owner is %v and its tool %v, and the stop would end %v", session.Identity, tool.Identity, k.known)
	}
}
