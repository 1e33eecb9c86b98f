package act

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

var stopLeftovers = model.Request{Action: model.Stop, Leftovers: true}

func TestLeftoversAreFoundEvenAfterTheCrash(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dead, tree := f.busy("dead")
	living, others := f.busy("living")
	dead.Kill()
	row, _ := f.Check(dead.RowID)
	if row.Status != model.Stale || row.State != model.Down || !row.Has(model.Leftovers) || !slices.Equal(pidsOf(row.Processes), sorted(tree...)) || row.RSS == 0 {
		t.Fatalf("%+v", row)
	}
	f.do(stopLeftovers)
	f.gone(tree...)
	f.untouched(append(others, living.Child)...)
	f.present(true, dead.Marker)
}

func TestLeftoversOfASessionThatRemovedItsMarker(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, tree := f.busy("quiet")
	session.Signal(syscall.SIGUSR2)
	session.Wait()
	if row := f.row(session.RowID); !slices.Equal(pidsOf(row.Leftovers()), sorted(tree...)) {
		t.Fatalf("%+v", row)
	}
	f.do(stop(session.ID))
	f.gone(tree...)
}

func TestAChildWithNoMarkIsKnownByHavingBeenSeen(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Server: "exec env -i sh -c '" + sleeper("bare") + "'"})
	bare := f.AwaitPID("proj/bare")
	f.rows()
	session.Kill()
	if row := f.restart().row(session.RowID); row.Has(model.Leftovers) {
		t.Errorf("one that never saw it took %+v on a guess", row.Processes)
	}
	f.do(stop(session.ID))
	f.gone(bare)
}

func TestAChildWithNoMarkIsKnownByItsToolsKernelSession(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Tool: "(env -i sh -c '" + sleeper("bare") + "' &); " + sleeper("tool")})
	bare, tool := f.adopted("proj/bare"), f.AwaitPID("proj/tool")
	f.do(stop(session.ID))
	f.gone(bare, tool)
}

func TestServersThatKeepTheOldIDAfterClearAreNoLeftovers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session, tree := f.busy("cleared")
	session.Signal(syscall.SIGUSR1)
	proctest.Eventually(t, "the id has changed", func() bool { rows := f.rows(); return len(rows) == 1 && rows[0].ID != session.RowID })
	for _, f := range []*fixture{f, f.restart()} {
		if rows := f.rows(); len(rows) != 1 || len(rows[0].Flags) > 0 || !slices.Equal(pidsOf(rows[0].Processes), sorted(append(tree, session.Child)...)) {
			t.Fatalf("%+v", rows)
		}
		f.do(stopLeftovers)
		f.untouched(tree...)
	}
	session.Kill()
	if rows := f.restart().rows(); len(rows) != 1 || len(rows[0].Leftovers()) != len(tree) {
		t.Fatalf("after the crash: %+v", rows)
	}
}

func TestNoTerminalAndNoParentMakeNoOrphanOrLeftover(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := proctest.UUID()
	f.Start("sh", "-c", detached(sleeper("daemon"))+"; "+detached("echo $$ >agent; exec claude --session-id "+id+" >log 2>&1"))
	daemon, agent := f.adopted("proj/daemon"), f.adopted("proj/agent")
	proctest.Eventually(t, "it is live", func() bool { return f.row("claude:"+id).Status == model.Live })
	if rows := f.rows(); len(rows) != 1 || len(rows[0].Flags) > 0 {
		t.Fatalf("%+v", rows)
	}
	f.do(stopLeftovers)
	f.untouched(daemon, agent)
}

func TestAnAgentWhoseLauncherDiedIsAnOrphan(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	launcher, output, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := f.ClaudeCommand(proctest.Claude{})
	cmd.Stdout = output
	session := f.LaunchClaude(cmd)
	output.Close()
	if f.row(session.RowID).Has(model.Orphan) {
		t.Fatal("flagged while its launcher reads")
	}
	launcher.Close()
	proctest.Eventually(t, "it is flagged", func() bool { return f.row(session.RowID).Has(model.Orphan) })
}

func TestAMarkFromAnotherHomeIsNotOursToStop(t *testing.T) {
	t.Parallel()
	f, elsewhere := newFixture(t), proctest.NewHome(t)
	session := f.Claude(proctest.Claude{})
	cmd := elsewhere.Command("sleep", "600")
	cmd.Env = elsewhere.Env("CLAUDE_PID="+session.Number(), "CLAUDE_CODE_SESSION_ID="+session.ID)
	stranger := elsewhere.Launch(cmd)
	f.do(stop(session.ID))
	f.do(stopLeftovers)
	f.untouched(stranger)
}

func TestWhatAFileMayNotStopNeverBecomesItsLeftovers(t *testing.T) {
	t.Parallel()
	f, elsewhere := newFixture(t), proctest.NewHome(t)
	const script = "sleep 600 & echo $! >child; wait"
	near, far := f.Start("sh", "-c", script), elsewhere.Start("sh", "-c", script)
	children := []*proctest.Child{f.AwaitPID("proj/child"), elsewhere.AwaitPID("proj/child")}
	f.Write("run/far.pid", far.Number())
	if err := os.Chmod(f.Write("run/open.pid", near.Number()), 0o666); err != nil {
		t.Fatal(err)
	}
	f.rows()
	near.Kill()
	far.Kill()
	f.do(stopLeftovers)
	f.untouched(children...)
}

func TestAPidFileThatNamesInitHidesNoLeftovers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Write("run/container.pid", "1")
	session, tree := f.busy("dead")
	session.Kill()
	if row := f.row(session.RowID); !slices.Equal(pidsOf(row.Leftovers()), sorted(tree...)) {
		t.Errorf("%+v", row.Processes)
	}
}
