package tree_test

import (
	"testing"
	"time"
)

// codexServer starts a process as Codex starts an MCP server, with only a folder in PATH to tell of it.
func (m *machine) codexServer(parent process, change func(*spec)) process {
	s := spec{Exe: "/usr/local/bin/server", ClearEnv: true, Env: env{"HOME": m.home, "PATH": m.home + "/.codex/tmp/arg0/codex-arg0x1:/bin"}}
	if change != nil {
		change(&s)
	}
	return parent.Spawn(s)
}

func TestADaemonsServersAreFoundWithoutHavingBeenSeen(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"its one thread gets them": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			server := m.codexServer(daemon, nil)
			child := server.Spawn(sleep(nil))
			kill(daemon)
			server.OrphanOutput()
			m.expect(server, first)
			m.expect(child, first)
		},
		"of two threads, neither does": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			daemon.Lock(m.write(".codex/thread-writer-locks/"+second+".lock", ""))
			server := m.codexServer(daemon, nil)
			kill(daemon)
			server.OrphanOutput()
			m.expect(server, "codex:leftovers")
		},
		"bystanders with the same PATH": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			stillRead := m.codexServer(daemon, nil)
			ownSession := m.codexServer(daemon, func(s *spec) { s.NewSession = true })
			fromPane := m.codexServer(daemon, func(s *spec) { s.Env["TMUX_PANE"] = "%1" })
			otherPath := m.codexServer(daemon, func(s *spec) { s.Env["PATH"] = "/bin" })
			kill(daemon)
			m.expect(stillRead)
			for _, p := range []process{ownSession, fromPane, otherPath} {
				p.OrphanOutput()
				m.expect(p)
			}
		},
		"a running daemon keeps one that lost its wrapper": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			wrapper := m.codexServer(daemon, nil)
			server := wrapper.Spawn(sleep(nil))
			kill(wrapper)
			server.OrphanOutput()
			m.Advance(time.Minute)
			m.expect(server, pidText(daemon))
		},
		"a tool that detached from opencode serve": func(m *machine) {
			daemon := m.shell.Spawn(spec{Argv: []string{"/usr/bin/opencode", "serve"}})
			tool := detach(daemon, sleep(env{"OPENCODE_PID": pidText(daemon)}))
			inPane := detach(daemon, sleep(env{"OPENCODE_PID": pidText(daemon), "TMUX": "/tmp/other"}))
			m.Advance(time.Minute)
			m.expect(tool, pidText(daemon))
			m.expect(inPane)
			kill(daemon)
			m.restart()
			m.expect(tool, pidText(daemon))
		},
	})
}
