package act

import (
	"os"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestAPrivateServersSessionsAreOrphansWhenItsAppDies(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	app, output, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	serve := func(held string, args ...string) *proctest.Child {
		cmd := f.Command(append([]string{proctest.Bin("codex"), "app-server"}, args...)...)
		cmd.Env, cmd.Stdout = f.Env("HOLD="+held), output
		return f.Home.Launch(cmd)
	}
	first, firstLock := f.codexThread()
	second, secondLock := f.codexThread()
	shared, sharedLock := f.codexThread()
	private, daemon := serve(firstLock+" "+secondLock), serve(sharedLock, "--managed-daemon")
	output.Close()
	row := func(id string) model.Session { return f.row(model.RowID("codex", id)).Session }
	proctest.Eventually(t, "the threads are held", func() bool { return row(second).Status == model.Live && row(shared).Status == model.Live })
	if row(first).Has(model.Orphan) {
		t.Fatal("flagged while its app reads")
	}

	app.Close()
	proctest.Eventually(t, "both are flagged", func() bool { return row(first).Has(model.Orphan) && row(second).Has(model.Orphan) })
	if row(shared).Has(model.Orphan) {
		t.Error("the shared daemon is meant to outlive its launcher")
	}
	f.refuses(stop(first), model.CodeSharedDaemon)
	f.untouched(private, daemon)
}
