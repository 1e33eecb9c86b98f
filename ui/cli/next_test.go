package cli_test

import (
	"slices"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// inPane starts a stand-in in a session of its own on a named server.
func (h home) inPane(server, name, status string) {
	h.t.Helper()
	h.Tmux("-L", server, "new-session", "-d", "-s", name, "-e", "STANDIN_NAME="+name, "-e", "STANDIN_STATUS="+status,
		"echo screen of "+name+"; exec claude --session-id "+proctest.UUID())
	proctest.Eventually(h.t, name+" is listed with its pane", func() bool {
		return slices.ContainsFunc(decode[model.Snapshot](h.run("ls", "--json")).Sessions, func(row model.Session) bool { return row.Name == name && row.Pane != nil })
	})
}

// twoServers has ant and bee waiting on server one, where dog is idle, and cat waiting on server two.
func twoServers(t *testing.T) home {
	t.Helper()
	h := newHome(t)
	h.server("one")
	h.server("two")
	h.inPane("one", "ant", "waiting")
	h.inPane("one", "bee", "waiting")
	h.inPane("two", "cat", "waiting")
	h.inPane("one", "dog", "idle")
	return h
}

func TestNextGoesRoundFromAKeyBinding(t *testing.T) {
	h := twoServers(t)
	options := h.Tmux("-L", "one", "show-options", "-g", ";", "show-options", "-gw")
	term := h.client("one")
	for _, name := range []string{"ant", "bee", "cat", "ant", "bee"} {
		term.Press("C-b", "N")
		term.See("^screen of " + name)
	}
	if after := h.Tmux("-L", "one", "show-options", "-g", ";", "show-options", "-gw"); after != options {
		t.Errorf("the options became:\n%s", after)
	}
}

func TestNextOutsideTmux(t *testing.T) {
	h := newHome(t)
	h.run("next").exits(0).prints("^nothing needs you$")
	h.server("one")
	h.inPane("one", "ant", "waiting")
	h.run("next").exits(1).complains("cannot jump to ant")
	term := h.Terminal("shell", `TMUX= agentwall --home ~ next; echo "exit $?"`, 100, 30)
	term.See("^screen of ant")
	term.Press("C-b", "d")
	term.See("^exit 0")
}

func TestThePopupClosesOnAJump(t *testing.T) {
	term := twoServers(t).client("one")
	term.Press("C-b", "A")
	term.See(`\? help`)
	term.Press("j")
	term.See(`>◆ bee`)
	term.Press("Enter")
	term.Lose(`\? help`)
	term.See(`\Ascreen of bee`)
}

func TestTheWallShowsAndReachesEveryServer(t *testing.T) {
	for _, env := range []string{"", "-u TMUX -u TMUX_PANE"} {
		term := twoServers(t).dashboard(env)
		term.See(`│ screen of ant`)
		term.Press("w")
		term.See(`(?s)screen of ant.*screen of bee.*screen of cat.*screen of dog`)
		term.Press("Down", "Enter")
		term.See(`\Ascreen of cat`)
		term.Press("C-b", "d")
		term.See(`┏━ ◆ cat`)
	}
}

func TestTwoAgentsInOneCheckoutAreTold(t *testing.T) {
	h := newHome(t)
	for _, file := range []string{"shop/.git/HEAD", "shop/api/README", "blog/.git/HEAD"} {
		h.Write(file, "ref: refs/heads/main\n")
	}
	ant := h.Claude(proctest.Claude{Name: "ant", Dir: h.Path("shop")})
	bee := h.Claude(proctest.Claude{Name: "bee", Dir: h.Path("shop/api")})
	h.Claude(proctest.Claude{Name: "cat", Dir: h.Path("blog")})
	check := func(want map[string][]string) {
		t.Helper()
		rows := decode[model.Snapshot](h.run("ls", "--json")).Sessions
		for _, row := range rows {
			if len(rows) != 3 || !slices.Equal(row.SharesCheckout, want[row.Name]) || len(row.Flags) > 0 {
				t.Errorf("of %d rows, %s shares with %v and has the flags %v", len(rows), row.Name, row.SharesCheckout, row.Flags)
			}
		}
	}
	check(map[string][]string{"ant": {bee.RowID}, "bee": {ant.RowID}})
	h.run("ls").prints(`^ant .* shared checkout$`)
	bee.Kill()
	check(nil)
}
