package tree_test

import "testing"

func TestClinesHubNeitherHidesNorLendsItsTools(t *testing.T) {
	const program = "/lib/node_modules/cline/bin/.cline"
	pane := env{"TMUX_PANE": "%1"}
	start := func(m *machine) (owner, hub process) {
		owner = m.shell.Spawn(spec{Exe: program, Argv: []string{program}, Env: pane})
		return owner, detach(m.shell, spec{Exe: program, Argv: []string{program, "--cline-hub-daemon"}, Env: pane})
	}
	scenarios(t, map[string]func(*machine){
		"a terminal's own tool is its session's": func(m *machine) {
			owner, _ := start(m)
			m.expect(detach(owner, sleep(env{"CLINE_CONNECTOR_CLI_LAUNCH": "{}"})), pidText(owner))
		},
		"a tool of the hub is not, though it has that terminal's environment": func(m *machine) {
			_, hub := start(m)
			m.expect(detach(hub, sleep(env{"CLINE_CONNECTOR_CLI_LAUNCH": "{}", "CLINE_NO_INTERACTIVE": "1"})))
		},
	})
}
