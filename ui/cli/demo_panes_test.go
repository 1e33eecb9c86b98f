package cli_test

import (
	"regexp"
	"slices"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// demoDashboard is a terminal that shows the demo.
type demoDashboard struct{ proctest.Terminal }

func (h home) demoDashboard() demoDashboard {
	h.t.Helper()
	term := h.Terminal("demo", `agentwall demo; echo "exit $?"`, 100, 30)
	term.See(`billing-retry .*stale +down`)
	return demoDashboard{term}
}

// choose filters the list down to one row.
func (d demoDashboard) choose(name string) {
	d.Press("/", "C-u")
	d.Say(name)
	d.See(`^/` + name + ` .*\? help`)
}

func (d demoDashboard) quit(h home) {
	h.t.Helper()
	d.Press("q")
	d.See("^exit 0")
	h.awaitNoDemo()
}

func TestTheDemosAgentsHavePanes(t *testing.T) {
	h := newHome(t)
	demo := h.demoDashboard()
	demo.choose("db-migrate")
	demo.Press("w")
	demo.Lose("SESSION")
	demo.See(`1\. Yes`)
	demo.Press("w")
	demo.See("SESSION")

	// A request is answered by hand, in the agent's own pane.
	demo.Press("Enter")
	demo.See("Ctrl-D goes back")
	demo.See(`Do you want to proceed\?`)
	demo.Press("1")
	demo.See("went well")
	demo.Press("C-d")
	demo.See(`db-migrate .*live +(idle|finished)`)

	demo.choose("api-v2")
	demo.Press("X")
	port := regexp.MustCompile(`> \d+ (:\d+)`).FindStringSubmatch(demo.See(`> \d+ :\d+`))[1]
	answer(demo.Terminal, "see the plan", "Enter")
	demo.See(`src/api, on ` + port)
	confirm(demo.Terminal)
	demo.See(`✓ stopped pid \d+`)
	demo.See(`api-v2 .*live +working .*go test`)

	demo.choose("billing-retry")
	demo.Press("R")
	confirm(demo.Terminal)
	demo.See(`✓.* resumed`)
	demo.See("enter jump")
	demo.Press("Enter")
	demo.See("billing-retry +Ctrl-D goes back")
	demo.See(`\? for shortcuts`)
	demo.Press("C-d")
	demo.See(`billing-retry .*live`)
	demo.quit(h)
}

func TestTheDemoRunsWithoutTmuxAndGit(t *testing.T) {
	h := newHome(t)
	cmd := h.Command(proctest.Bin("agentwall"), "demo", "--json")
	cmd.Env = h.Env("TMPDIR="+h.Dir, "PATH="+h.Path("nowhere"))
	rows := decode[model.Snapshot](h.finish(cmd).exits(0)).Sessions
	if !slices.ContainsFunc(rows, func(row model.Session) bool {
		return row.State == model.Waiting && row.Branch == "add-indexes" && row.Pane == nil
	}) {
		t.Error("no session waits, on its branch and without a pane")
	}
	h.awaitNoDemo()
}

func TestTheDemoHasChangesAndDeathsToLookInto(t *testing.T) {
	proctest.Need(t, "git")
	h := newHome(t)
	demo := h.demoDashboard()
	demo.choose("db-migrate")
	demo.See(`db-migrate +billing `)
	demo.Press("f")
	demo.See(`\+CREATE INDEX ON charges`)
	demo.Press("f")
	demo.Lose("CREATE INDEX")

	demo.choose("invoice-pdf")
	demo.Press("Enter")
	demo.See(`was: .*npm test`)
	demo.Press("R")
	confirm(demo.Terminal)
	demo.See(`invoice-pdf .*live`)
	demo.quit(h)
}
