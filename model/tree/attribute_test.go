package tree_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

func TestADetachedProcessGoesOnlyToTheSessionThatStartedIt(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"with the mark, and without": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
			m.expect(detach(owner, sleep(nil)))
		},
		"a marked child is listed once": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.expect(owner.Spawn(sleep(claudeMark(owner, first))), first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))).Spawn(sleep(nil)), first)
		},
		"another user's": func(m *machine) {
			owner := m.claude(m.shell, first)
			kill(owner)
			m.expect(m.Spawn(spec{Exe: "/bin/sleep", Env: codexMark(second), UID: new(os.Getuid() + 1)}))
		},
		"in another pid namespace": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := detach(owner, sleep(claudeMark(owner, first)))
			m.nested = p.PID
			m.expect(p)
		},
		"in another home": func(m *machine) {
			owner, elsewhere := m.claude(m.shell, first), m.shell.Spawn(sleep(env{"HOME": m.t.TempDir()}))
			m.expect(detach(elsewhere, sleep(claudeMark(owner, first))))
			m.expect(detach(elsewhere, sleep(codexMark(second))), second+" (outside)")
		},
		"in a multiplexer that ran before": func(m *machine) {
			server, owner := m.shell.Spawn(tmux(nil)), m.claude(m.shell, first)
			m.expect(server.Spawn(sleep(claudeMark(owner, first))))
		},
		"adopted by a service manager": func(m *machine) {
			manager := m.shell.Spawn(spec{Exe: "/usr/lib/systemd/systemd", Subreaper: true})
			owner := m.claude(manager, first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
		},
		"adopted by a pid 1 that would be a boundary anywhere else": func(m *machine) {
			m.becomeInit("/usr/bin/tmux")
			owner := m.claude(m.shell, first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
		},
		"adopted by another process": func(m *machine) {
			owner := m.claude(m.shell.Spawn(spec{Subreaper: true}), first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
		},
		"under a service manager that the session started": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.expect(detach(owner, spec{Exe: "/usr/bin/runsv", Env: claudeMark(owner, first)}).Spawn(sleep(nil)))
		},
		"around a multiplexer that the session started": func(m *machine) {
			owner, neighbour := m.claude(m.shell, first), m.claude(m.shell, second)
			tool, window := owner.Spawn(sleep(claudeMark(owner, first))), env{"TMUX": "/nowhere/socket"}
			older, server := detach(tool, sleep(window)), tool.Spawn(tmux(nil))
			m.expectSpared(server, "multiplexer")
			m.expect(server.Spawn(sleep(window)))
			m.expect(detach(server, sleep(window)))
			m.expect(older, first)
			m.expect(detach(tool, sleep(nil)), first)
			m.expect(detach(neighbour.Spawn(sleep(claudeMark(neighbour, second))), sleep(window)), second)
		},
		"a multiplexer of a session that left no trace": func(m *machine) {
			server := detach(m.shell, tmux(codexMark(first)))
			m.expect(server)
			m.expect(detach(server, sleep(env{"TMUX": "/nowhere/socket"})))
		},
		"an owner with its own session's mark is not spared by itself": func(m *machine) {
			owner := m.shell.Spawn(spec{Exe: "/usr/bin/claude", Env: env{"CLAUDE_CODE_SESSION_ID": first}})
			proctest.Must(m.t, os.Chmod(m.claim(owner, first), 0o666))
			if spared := m.look().Trees["claude:"+first].Spared; len(spared) > 0 {
				m.t.Errorf("it spares %+v", spared)
			}
		},
		"agentwall itself": func(m *machine) {
			owner := m.claude(m.shell, first)
			self := detach(owner, spec{Exe: "/usr/bin/agentwall", Env: claudeMark(owner, first)})
			m.self = self.PID
			m.expectSpared(self, "agentwall, or a process that it runs under")
		},
		"while agentwall cannot see itself": func(m *machine) {
			m.self = 4000
			owner := m.claude(m.shell, first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
		},
		"what agentwall runs under": func(m *machine) {
			owner := m.claude(m.shell, first)
			launcher := detach(owner, sleep(claudeMark(owner, first)))
			m.self = launcher.Spawn(spec{Exe: "/usr/bin/agentwall"}).PID
			m.expectSpared(launcher, "runs under")
		},
	})
}

func TestAProcessThatWasSeenStaysWithItsSession(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"when it is reparented, and when the owner dies": func(m *machine) {
			owner := m.claude(m.shell, first)
			tool := owner.Spawn(sleep(nil))
			p := tool.Spawn(sleep(nil))
			m.look()
			tool.Exit(0)
			m.expect(p, first)
			kill(owner)
			m.expect(p, first)
		},
		"with a pid file, unless its owner has a conversation too": func(m *machine) {
			plain, agent := m.shell.Spawn(sleep(nil)), m.claude(m.shell, first)
			m.write("run/plain.pid", pidText(plain))
			m.write("run/agent.pid", pidText(agent))
			ofPlain, ofAgent := plain.Spawn(sleep(nil)), agent.Spawn(sleep(nil))
			m.look()
			kill(plain)
			kill(agent)
			m.expect(ofPlain, "plain.pid")
			m.expect(ofAgent, first)
		},
		"with the conversation, whichever row comes first": func(m *machine) {
			// Rows are taken in the order of their ids, and "qwen" comes after "pidfile".
			agent := m.shell.Spawn(spec{Exe: "/usr/bin/node"})
			m.write(".qwen/sessions/"+pidText(agent)+".json", fmt.Sprintf(`{"pid":%d,"sessionId":%q}`, agent.PID, first))
			m.write("run/agent.pid", pidText(agent))
			p := agent.Spawn(sleep(nil))
			m.expect(p, "agent.pid", "qwen:")
			kill(agent)
			m.expect(p, "qwen:")
		},
		"but its pid does not": func(m *machine) {
			p := m.claude(m.shell, first).Spawn(sleep(nil))
			m.look()
			p.Exit(0)
			m.SetNextPID(p.PID)
			m.expect(detach(m.shell, sleep(nil)))
		},
		"through a step of the clock": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := owner.Spawn(sleep(nil))
			m.look()
			m.StepClock(3 * time.Hour)
			m.expect(p, first)
			kill(owner)
			m.StepClock(-6 * time.Hour)
			m.expect(p, first)
		},
		"and follows the owner through /clear": func(m *machine) {
			owner := m.claude(m.shell, first)
			tool := owner.Spawn(sleep(nil))
			p := tool.Spawn(sleep(nil))
			m.look()
			tool.Exit(0)
			m.claim(owner, second)
			m.expect(p, second)
		},
		"but not to another thread that the owner holds too": func(m *machine) {
			owner := m.codex(m.shell, second)
			p := detach(owner, sleep(codexMark(second)))
			m.look()
			m.Advance(time.Second)
			owner.Lock(m.write(".codex/thread-writer-locks/"+first+".lock", ""))
			m.expect(p, second)
		},
		"unless the owner has only lost its claim": func(m *machine) {
			owner := m.codex(m.shell, first)
			p := owner.Spawn(sleep(nil))
			m.look()
			owner.Close(m.threadLock(first))
			m.expect(p)
			m.expect(owner)
		},
		"when a daemon unloads its thread": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			p := daemon.Spawn(sleep(codexMark(first)))
			m.look()
			daemon.Close(m.threadLock(first))
			m.expect(p, first)
			daemon.Lock(m.write(".codex/thread-writer-locks/"+second+".lock", ""))
			m.expect(p, first)
		},
	})
}

func TestOnlyWhatOutlivedAnOwnerIsALeftover(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"and nothing is while the session may have an owner elsewhere": func(m *machine) {
			owner := m.claude(m.shell, first)
			owner.Spawn(sleep(nil))
			expect := func(want ...string) {
				m.t.Helper()
				var got []string
				for _, member := range m.look().Trees["claude:"+first].Members {
					got = append(got, fmt.Sprintf("owner %v, leftover %v: %s", member.Owner, member.Leftover, member.Why))
				}
				if !slices.Equal(got, want) {
					m.t.Errorf("got %q, want %q", got, want)
				}
			}
			expect("owner true, leftover false: its owner", "owner false, leftover false: started by claude")
			kill(owner)
			expect("owner false, leftover true: started by claude")
			m.write(".claude/sessions/7.json", `{"pid":7,"sessionId":"`+first+`","pidDomain":"win32:x"}`)
			expect("owner false, leftover false: started by claude")
		},
	})
}
