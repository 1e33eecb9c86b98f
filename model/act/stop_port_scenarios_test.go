package act_test

import (
	"fmt"
	"testing"
	"time"

	"agentwall/model"
)

func TestAListenerThatMayNotBeStoppedIsRefusedInItsOwnWords(t *testing.T) {
	port := func(targets ...string) model.Request {
		return model.Request{Action: model.StopProcess, Port: new("3000"), Targets: targets}
	}
	refuses := func(m *machine, listener process, r model.Request, code model.Code, words string) {
		listener.Listen(3000)
		if m.refuses(r, code); !m.t.Failed() {
			m.expectText(m.core.Plan(r).Refusal.Reason, words)
		}
	}
	server := spec{Exe: "/usr/local/bin/web"}
	scenarios(t, map[string]func(*machine){
		"another user's": func(m *machine) {
			refuses(m, m.claude(first).Spawn(spec{Exe: server.Exe, UID: new(54321)}), port(), model.CodeOtherUser, "belongs to")
		},
		"a key agent": func(m *machine) {
			refuses(m, m.claude(first).Spawn(spec{Exe: "/usr/local/bin/ssh-agent"}), port(), model.CodeProtected, "serves more than one session")
		},
		"a stranger in a folder": func(m *machine) {
			refuses(m, m.shell.Spawn(server), port(), model.CodeNotInTree, fmt.Sprintf("(web) in %s is no session's", m.home))
		},
		"a stranger whose folder is unknown": func(m *machine) {
			stranger := m.shell.Spawn(server)
			stranger.Chdir("")
			refuses(m, stranger, port(), model.CodeNotInTree, "(web) is no session's")
		},
		"a stranger to the session that was named": func(m *machine) {
			m.claude(first).Spawn(sleep)
			refuses(m, m.shell.Spawn(server), port(first), model.CodeNotInTree, "(web) is no process of")
		},
		"one of a session in another home": func(m *machine) {
			far := m.shell.Spawn(spec{Argv: []string{"/usr/bin/claude", "--session-id", first}, Env: map[string]string{"HOME": m.t.TempDir()}})
			m.Advance(time.Minute)
			refuses(m, far.Spawn(spec{Exe: server.Exe, Env: map[string]string{"HOME": m.home}}), port(), model.CodeNotInTree, "is no session's")
		},
		"but a leftover of the agent's own program is stopped": func(m *machine) {
			owner := m.claude(first)
			helper := owner.Spawn(spec{Exe: "/usr/bin/claude", Argv: []string{"claude", "mcp", "serve"}, Env: tool(owner, first).Env})
			owner.Spawn(tool(owner, first))
			helper.Listen(3000)
			owner.Exit(1)
			m.expectSteps(m.plan(port()), model.Signal, helper)
		},
	})
}
