package cli_test

import (
	"os"
	"strconv"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestNothingChangesWithoutConsent(t *testing.T) {
	h := newHome(t)
	live := h.Claude(proctest.Claude{})
	dead, marker := h.dead("billing", 1)
	launches, _ := os.ReadFile(h.Path("launches"))
	for _, args := range [][]string{{"stop", live.ID}, {"reap", "--all"}, {"resume", dead}} {
		h.run(append(args, "--dry-run", "--yes")...).exits(0).prints("^Plan: " + args[0])
	}
	if proctest.Exists(h.Path(".local")) {
		t.Error("a dry run wrote state")
	}
	for _, args := range [][]string{{"stop", live.ID}, {"reap", "--all"}, {"resume", dead}} {
		h.run(args...).exits(3).complains("no terminal")
	}
	h.run("reap", "--all", "--json").exits(3).prints(`"outcome":"refused"`)
	if now, _ := os.ReadFile(h.Path("launches")); !live.Running() || !proctest.Exists(marker) || string(now) != string(launches) {
		t.Errorf("running: %v, marker: %v, launches: %s", live.Running(), proctest.Exists(marker), now)
	}
}

func TestReapAndUndo(t *testing.T) {
	h := newHome(t)
	live, stale := h.Claude(proctest.Claude{}), h.Age(h.stalePIDFile(), time.Hour)
	before, _ := os.Stat(stale)
	h.run("reap", live.ID, "--force", "--yes").exits(3).complains("live")
	h.run("reap", "--all", "--yes").exits(0).prints("^Done: ")
	if proctest.Exists(stale) || !proctest.Exists(live.Marker) {
		t.Fatalf("the stale file exists: %v, the live one: %v", proctest.Exists(stale), proctest.Exists(live.Marker))
	}
	h.run("reap", "--all").exits(0).prints("Nothing to do")
	h.run("undo", "--yes").exits(0)
	if after, err := os.Stat(stale); err != nil || !after.ModTime().Equal(before.ModTime()) || after.Mode() != before.Mode() || after.Size() != before.Size() {
		t.Errorf("undo gave %v, %v, want %v", after, err, before)
	}
}

func TestStopEndsTheTreeAndReportsIt(t *testing.T) {
	h := newHome(t)
	s := h.Claude(proctest.Claude{Tool: `echo $$ > ~/tool; exec sleep 600`})
	tool := h.AwaitPID("tool")
	report := decode[struct{ Result model.Result }](h.run("stop", s.ID[:4], "--yes", "--json").exits(0))
	if report.Result.Outcome != model.Done || s.Running() || tool.Running() {
		t.Errorf("%+v; the owner runs: %v, its tool: %v", report, s.Running(), tool.Running())
	}
}

func TestStopRefusesBadPIDs(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := newHome(t)
	s := h.Claude(proctest.Claude{})
	for _, pid := range []string{"0", "1", "", "-1", "4294967295", "4294967296", strconv.Itoa(proctest.DeadPID(0)), strconv.Itoa(os.Getpid())} {
		h.run("stop", "--pid", pid, "--yes").exits(3).complains("refused")
		h.run("stop", s.ID, "--pid", pid, "--yes").exits(3).complains("refused")
	}
	h.run("stop", "", "--yes").exits(3).complains("refused")
	if !s.Running() {
		t.Fatal("the session was stopped")
	}
	h.run("stop", "--pid", s.Number(), "--yes").exits(0)
	s.Wait()
}

func TestAPlanSaysThatASparedSessionLosesItsTerminal(t *testing.T) {
	h, id := newHome(t), proctest.UUID()
	h.Terminal("work", "echo $$ > ~/shell; claude --session-id "+id, 80, 24)
	proctest.Eventually(t, "the session is live", func() bool { return h.run("check", id).code == 0 })
	shell := h.AwaitPID("shell").Number()
	h.run("stop", "--pid", shell, "--dry-run").exits(0).prints(`spare .*its terminal closes with pid ` + shell)
}
