package act

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func (f *fixture) resumes() []string {
	return slices.DeleteFunc(strings.Split(f.Read("launches"), "\n"), func(line string) bool { return !strings.Contains(line, "--resume") })
}

// remember is an `ls` while the session lives.
func (f *fixture) remember() {
	f.t.Helper()
	if err := f.Record(f.Look(freshQuery)); err != nil {
		f.t.Fatal(err)
	}
}

func TestResumeStopsLeftoversRetiresClaimsAndBringsTheSessionBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, tree := f.busy("crashed")
	neighbour := f.DeadClaude(proctest.UUID(), "neighbour", dead(0))
	older := f.DeadClaude(session.ID, "crashed", dead(1))
	session.Kill()
	f.do(resume(session.ID))
	f.gone(tree...)
	f.present(false, session.Marker, older)
	f.present(true, neighbour)
	if row := f.row(session.RowID); row.Status != model.Live || len(row.Claims) != 1 || len(row.Flags) > 0 {
		t.Errorf("%+v", row)
	}
}

func TestResumeRestoresFolderProfileAndFlagsEvenAfterAReap(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	folder, profile := f.Path("odd #{x}; dir"), f.Path("work-profile")
	f.Write("odd #{x}; dir/file", "")
	session := f.Claude(proctest.Claude{Dir: folder, Env: []string{"CLAUDE_CONFIG_DIR=" + profile}, Args: []string{
		"--model", "opus", "--mcp-config", "servers.json", "--permission-mode=plan", "delete everything",
	}})
	f.remember()
	session.Kill()
	f.restart().do(reap(session.ID))
	f.restart().do(resume(session.ID))
	want := folder + "|" + profile + "|--resume " + session.ID + " --model opus --mcp-config servers.json --permission-mode=plan"
	if got := f.resumes(); !slices.Equal(got, []string{want}) {
		t.Errorf("ran %q, want %q", got, want)
	}
}

func TestResumeFindsAConversationThatWasNeverSeen(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := proctest.UUID()
	_ = os.Remove(f.DeadClaude(id, "gone", dead(0)))
	if f.do(resume(id[:6])); !slices.Equal(f.resumes(), []string{f.Path("proj") + "||--resume " + id}) {
		t.Errorf("ran %q", f.resumes())
	}
}

func TestResumeIsRefusedWhileAnyOwnerMayLive(t *testing.T) {
	t.Parallel()
	f, elsewhere := newFixture(t), proctest.NewHome(t)

	here := f.Claude(proctest.Claude{Dir: f.Path("run")})
	f.DeadClaude(here.ID, "an earlier owner", dead(0))
	f.refuses(resume(here.ID), model.CodeLive)
	_ = os.Remove(here.Marker)
	f.refuses(resume(here.ID), model.CodeLive)

	far := elsewhere.Claude(proctest.Claude{})
	f.DeadClaude(far.ID, "moved", dead(1))
	replace := resume(far.ID)
	replace.Replace = true
	f.refuses(replace, model.CodeLive, "live outside this home")

	doubted := proctest.UUID()
	f.DeadClaude(doubted, "doubted", dead(2))
	f.Write(".claude/sessions/7.json", `{"pid":7,"sessionId":"`+doubted+`","pidDomain":"win32:x"}`)
	f.refuses(resume(doubted), model.CodeInconclusive)
	if len(f.resumes()) > 0 {
		t.Errorf("ran %q", f.resumes())
	}
}

func TestReplaceStopsTheLiveOwnerFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, tree := f.busy("old")
	request := resume(session.ID)
	request.Replace = true
	f.do(request)
	f.gone(append(tree, session.Child)...)
	if row := f.row(session.RowID); len(row.Owners) != 1 || !strings.HasSuffix(f.resumes()[0], "--model sonnet") {
		t.Errorf("%+v ran %q", row, f.resumes())
	}
}

func TestKeptLeftoversStayLeftoversBesideTheNewOwner(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, tree := f.busy("crashed")
	session.Kill()
	request := resume(session.ID)
	request.KeepLeftovers = true
	f.do(request)
	f.untouched(tree...)
	f = f.restart()
	f.do(model.Request{Action: model.Stop, Leftovers: true, Targets: []string{session.ID}})
	f.gone(tree...)
	f.expect(session.ID, model.Live)
}

func TestTwoResumesAtOnceStartOneAgent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := proctest.UUID()
	f.DeadClaude(id, "wanted twice", dead(0))
	outcomes := make([]model.Outcome, 6)
	var planned, finished sync.WaitGroup
	planned.Add(len(outcomes))
	for i := range outcomes {
		finished.Go(func() {
			rival := f.restart()
			plan := rival.Plan(resume(id))
			planned.Done()
			planned.Wait()
			outcomes[i] = rival.apply(plan).Outcome
		})
	}
	finished.Wait()
	if slices.Sort(outcomes); outcomes[0] != model.Done || outcomes[1] != model.Refused || len(f.resumes()) != 1 {
		t.Errorf("outcomes %v, launches %q", outcomes, f.resumes())
	}
}

func TestAFailedResumeLeavesTheSessionDownAndResumable(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := proctest.UUID()
	f.DeadClaude(id, "unlucky", dead(0))
	f.Write("fail-to-start", "")
	if result := f.apply(f.Plan(resume(id))); result.Outcome != model.Failed || f.row("claude:"+id).State != model.Down {
		t.Fatalf("%+v; the row is %+v", result, f.row("claude:"+id))
	}
	_ = os.Remove(f.Path("fail-to-start"))
	f.do(resume(id))
}

func TestResumeSaysWhyItCannot(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	unprompted, homeless := proctest.UUID(), f.Claude(proctest.Claude{Dir: f.projectIn("doomed")})
	f.Write(".claude/sessions/"+deadPID(0)+".json", proctest.Marker(dead(0), unprompted, f.Path("proj"), ""))
	f.refuses(resume(unprompted), model.CodeUnsupported, "no transcript")
	homeless.Kill()
	_ = os.RemoveAll(f.Path("doomed"))
	f.refuses(resume(homeless.ID), model.CodeFolderGone)
	f.refuses(resume(f.Write("run/app.pid", deadPID(1))), model.CodeNoConversation)
	// Nothing from an agent's file may become a flag.
	f.refuses(resume(f.Write(".claude/sessions/"+deadPID(2)+".json", proctest.Marker(dead(2), "--dangerously-skip-permissions", f.Path("proj"), ""))), model.CodeNoConversation)
	f.present(true, homeless.Marker)
}

func (f *fixture) projectIn(name string) string {
	f.Write(name+"/file", "")
	return f.Path(name)
}

// fizzling starts an agent that is noted as live, and then exits quietly.
type fizzling struct{ *fixture }

func (f fizzling) Launch(string, proc.Command) (Launched, error) {
	session := f.Claude(proctest.Claude{ID: f.rows()[0].SessionID, Name: "made-up"})
	f.restart().remember()
	return closedWindow{launchedChild{session.Child}}, nil
}

// closedWindow is gone before its agent is.
type closedWindow struct{ launchedChild }

func (closedWindow) Ended() (*proc.Exit, bool) { return nil, true }
func (w closedWindow) Close() {
	time.AfterFunc(200*time.Millisecond, func() { w.Signal(syscall.SIGHUP) })
}

func TestAResumeThatFailsAfterItsAgentWasSeenStaysDown(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	f.DeadClaude(id, "unlucky", dead(0))
	f.Detached = fizzling{f}
	result := f.apply(f.Plan(resume(id)))
	if row := f.restart().row("claude:" + id); result.Outcome != model.Failed || row.State != model.Down || row.Name != "unlucky" {
		t.Errorf("%+v; the row is %+v", result, row)
	}
}

func TestUndoSaysThatAReapWasPartOfAResume(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	f.DeadClaude(id, "billing", dead(0))
	if f.do(resume(id)); !strings.HasSuffix(f.Plan(undo).Title, "part of resuming billing") {
		t.Error(f.Plan(undo).Title)
	}
	if next := f.do(stop(id)).Next; !strings.Contains(next, "agentwall resume claude:"+id[:8]) {
		t.Errorf("after a stop, the way back is %q", next)
	}
}

func TestAConversationThatWasNeverSeenGoesByItsTitle(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	f.Write(proctest.Transcript(".claude", f.Path("proj"), id), fmt.Sprintf(`{"type":"ai-title","aiTitle":"billing","cwd":%q}`+"\n", f.Path("proj")))
	if title := f.Plan(resume(id)).Title; title != "resume billing" {
		t.Error(title)
	}
}
