package tree_test

import "testing"

func pi(parent process, pane string) process {
	return parent.Spawn(spec{Exe: "/usr/bin/node", Argv: []string{"pi"}, Env: env{"TMUX_PANE": pane}})
}

func piMark(id string) env { return env{"AI_AGENT": "pi", "PI_SESSION_ID": id} }

func TestAnAgentWithNoClaimIsKnownByItsChildrensMarks(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"two in one folder are told apart": func(m *machine) {
			a, b := pi(m.shell, "%1"), pi(m.shell, "%2")
			a.Spawn(sleep(piMark(first)))
			b.Spawn(sleep(piMark(second)))
			m.expect(a, first)
			m.expect(b, second)
		},
		"a mark that was handed down names no session": func(m *machine) {
			inner := pi(m.shell.Spawn(spec{Exe: "/bin/sh", Env: piMark(first)}), "%1")
			inner.Spawn(sleep(piMark(first)))
			m.expect(inner, "pi:pid-"+pidText(inner))
		},
		"a neighbour in another terminal does not hide the leftovers of a recorded owner": func(m *machine) {
			pi(m.shell, "%1")
			owner := pi(m.shell, "%2")
			tool := owner.Spawn(sleep(piMark(first)))
			m.record()
			kill(owner)
			m.expect(tool, first)
		},
		"but it does if the owner was never seen": func(m *machine) {
			pi(m.shell, "%1")
			owner := pi(m.shell, "%2")
			tool := owner.Spawn(sleep(piMark(first)))
			kill(owner)
			m.expect(tool)
		},
	})
}
