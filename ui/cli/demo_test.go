package cli_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// demoHomes are the demos' homes, which lie in the test's because that is TMPDIR.
func (h home) demoHomes() []string {
	found, _ := filepath.Glob(h.Path("agentwall-demo-*"))
	return found
}

// standIns are the running processes whose HOME is a demo's.
func (h home) standIns() (ids []proc.Identity) {
	table := proc.NewTable(proc.Native, proc.Want{Env: map[string]bool{"HOME": true}})
	if err := table.Scan(true); err != nil {
		h.t.Fatal(err)
	}
	for _, e := range table.Entries() {
		if !e.Zombie && filepath.Dir(e.Program.Env["HOME"]) == h.Dir {
			ids = append(ids, e.Identity)
		}
	}
	return ids
}

func (h home) awaitNoDemo() {
	h.t.Helper()
	proctest.Eventually(h.t, "the demo has left nothing", func() bool { return len(h.demoHomes())+len(h.standIns()) == 0 })
}

func TestDemoShowsEveryStatusAndNothingElse(t *testing.T) {
	h := newHome(t)
	outsider := h.Claude(proctest.Claude{})
	for _, temp := range []string{h.Dir, ".."} {
		cmd := h.Command(proctest.Bin("agentwall"), "demo", "--json")
		cmd.Env = h.Env("TMPDIR=" + temp)
		rows := decode[model.Snapshot](h.finish(cmd).exits(0)).Sessions
		for _, status := range []model.Status{model.Live, model.Stale, model.Reused, model.Inconclusive} {
			if !slices.ContainsFunc(rows, func(row model.Session) bool { return row.Status == status && !row.Lock }) {
				t.Errorf("no session is %s", status)
			}
		}
		for _, flag := range []model.Flag{model.TurnFailed, model.Limited, model.Finished} {
			if !slices.ContainsFunc(rows, func(row model.Session) bool { return row.Has(flag) }) {
				t.Errorf("no session is %s", flag)
			}
		}
		if slices.ContainsFunc(rows, func(row model.Session) bool { return row.ID == outsider.RowID }) {
			t.Error("the demo shows a session that is not its own")
		}
		if left := h.demoHomes(); len(left) > 0 {
			t.Errorf("the demo left %v", left)
		}
		h.awaitNoDemo()
	}
}

func TestDemoLeavesNothingWhenKilled(t *testing.T) {
	h := newHome(t)
	h.Terminal("demo", `sh -c 'echo $$ > ~/pid; exec agentwall demo'`, 100, 30).See("billing-retry")
	if len(h.demoHomes()) != 1 || len(h.standIns()) == 0 {
		t.Fatalf("the demo has homes %v and stand-ins %v", h.demoHomes(), h.standIns())
	}
	h.AwaitPID("pid").Kill()
	h.awaitNoDemo()
}

func TestEveryActionWorksInTheDemo(t *testing.T) {
	h := newHome(t)
	other := h.Terminal("other", "agentwall demo", 100, 30)
	other.See("R resume")
	other.Press("R")
	confirm(other)
	other.See(`billing-retry +\S+ +claude +live`)
	term := h.Terminal("demo", `agentwall demo; echo "exit $?"`, 100, 30)
	term.See(`billing-retry +\S+ +claude +stale +down`)
	choose := func(name string) {
		t.Helper()
		term.Press("/", "C-u")
		term.Say(name)
		term.See(`^/` + name + ` .*\? help`)
	}
	apply := func(key, then string) {
		t.Helper()
		term.Press(key)
		confirm(term)
		term.See(then)
		term.See("^✓")
	}
	choose("billing-retry")
	apply("R", `billing-retry +\S+ +claude +live`)
	choose("api-v2")
	term.Press("p")
	term.See(`\^api-v2`)
	apply("x", `✓ stopped`)
	term.Lose(`api-v2 +\S+ +claude +live`)
	choose("auth-refactor")
	term.Press("x")
	answer(term, "which owner", "1")
	confirm(term)
	term.See(`● auth-refactor +\S+ +claude +live`)
	choose("worker.pid")
	apply("c", "Nothing matches")
	apply("u", `pidfile +stale`)
	choose("search-index")
	term.Press("x")
	term.See("has a reused PID")
	answer(term, "any key close", "y")
	term.Press("d")
	term.See("✓ dismissed")
	choose("worker.pid")
	apply("C", "Nothing matches")
	other.Press("q")
	term.Press("q")
	term.See("^exit 0")
	h.awaitNoDemo()
}

func TestTheDemoStaysOffTheUsersOwnWall(t *testing.T) {
	// With no --home the wall has all of the user's processes, so there must be no others.
	if !proctest.InNamespace(t) {
		return
	}
	h := newHome(t)
	own := h.Claude(proctest.Claude{})
	h.Terminal("demo", "agentwall demo", 100, 30).See("billing-retry")
	wall := decode[model.Snapshot](h.finish(h.Command(proctest.Bin("agentwall"), "ls", "--json")).exits(0))
	if len(wall.Sessions) != 1 || wall.Sessions[0].ID != own.RowID || strings.Contains(h.Read(".local/state/agentwall/sessions.json"), "agentwall-demo-") {
		t.Errorf("%+v", wall.Sessions)
	}
}
