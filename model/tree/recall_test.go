package tree_test

import (
	"path/filepath"
	"testing"
	"time"

	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/proc/proctest"
)

func TestTheLedgerBridgesAGapInWatching(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a child with no mark, and then a stranger with its pid": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := owner.Spawn(sleep(nil))
			m.record()
			kill(owner)
			m.expect(p, first)
			p.Exit(0)
			m.SetNextPID(p.PID)
			m.restart()
			m.expect(detach(m.shell, sleep(nil)))
		},
		"a child that detached while the owner lives": func(m *machine) {
			tool := m.claude(m.shell, first).Spawn(sleep(nil))
			p := tool.Spawn(sleep(nil))
			m.record()
			tool.Exit(0)
			m.expect(p, first)
		},
		"a young child that a command saw, when a watcher sees the agent's second process carry on": func(m *machine) {
			launcher := crush(m.shell, env{"TMUX_PANE": "%1"})
			second := crush(launcher, nil)
			m.Advance(time.Minute)
			p := detach(second, sleep(env{"CRUSH": "1"}))
			m.record()
			kill(launcher)
			m.engine.BeginWatching(history.Gap{})
			m.record()
			kill(second)
			m.expect(p, "crush:pid-")
		},
		"but what a watcher has seen itself counts for more": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := owner.Spawn(sleep(nil))
			proctest.Must(m.t, m.engine.Record(m.look()))
			kill(owner)
			m.expectWhy(p, "started by claude")
			m.restart()
			m.expectWhy(p, "seen under it")
		},
		"a child of one of two owners": func(m *machine) {
			m.claude(m.shell, first)
			twin := m.claude(m.shell, first)
			p := twin.Spawn(sleep(nil))
			m.record()
			kill(twin)
			m.expect(p)
		},
		"a daemon's server, once the daemon has gone": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			p := daemon.Spawn(sleep(nil))
			m.Advance(time.Minute)
			m.record()
			m.expect(p, pidText(daemon))
			kill(daemon)
			m.expect(p, first)
		},
		"a survivor that only a watcher saw": func(m *machine) {
			p := m.watchADeath()
			m.restart()
			m.expect(p, first)
		},
		"the same pid and start time in the next boot": func(m *machine) {
			m.skipOnMacOS("start times do not repeat")
			m.Reboot()
			m.boot()
			old := m.watchADeath()
			m.Reboot()
			m.boot()
			m.shell.Spawn(sleep(nil))
			child := m.shell.Spawn(sleep(nil))
			survivor := m.shell.Spawn(sleep(nil))
			if survivor.Identity != old.Identity {
				m.t.Fatalf("the new process is %v, and the old one was %v", survivor.Identity, old.Identity)
			}
			m.expect(child)
			m.expect(survivor)
			// A resume moves the record to this boot, with its ending.
			launched := ledger.Launched{Session: ledger.Session{ID: "claude:" + first}, Process: m.shell.Spawn(sleep(nil)).Identity}
			_, err := ledger.Open(history.Open(filepath.Join(m.home, "state")), m).Write(launched)
			proctest.Must(m.t, err)
			m.expect(survivor)
		},
	})
}

// watchADeath records a session with a child, and watches it start another and die. It returns the second child.
func (m *machine) watchADeath() process {
	owner := m.claude(m.shell, first)
	owner.Spawn(sleep(nil))
	m.record()
	m.engine.BeginWatching(history.Gap{})
	survivor := owner.Spawn(sleep(nil))
	m.look()
	kill(owner)
	m.record()
	return survivor
}

func TestABareMarkGoesByItsTerminal(t *testing.T) {
	mark, left, right := env{"CRUSH": "1"}, env{"TMUX_PANE": "%1"}, env{"TMUX_PANE": "%2"}
	const gone = "crush:leftovers"
	scenarios(t, map[string]func(*machine){
		"two terminals": func(m *machine) {
			one, other := crush(m.shell, left), crush(m.shell, right)
			m.claude(m.shell, first)
			m.expect(detach(one, sleep(mark)), pidText(one))
			m.expect(detach(other, sleep(mark)), pidText(other))
		},
		"two agents in one terminal": func(m *machine) {
			crush(m.shell, left)
			m.expect(detach(crush(m.shell, left), sleep(mark)))
		},
		"an agent and its relaunched child": func(m *machine) {
			launcher := crush(m.shell, left)
			m.expect(detach(crush(launcher, nil), sleep(mark)), pidText(launcher))
		},
		"a process of the agent that has no session": func(m *machine) {
			m.expect(detach(m.shell.Spawn(spec{Argv: []string{"/usr/bin/crush", "--help"}, Env: left}), sleep(mark)))
		},
		"no sign of a terminal": func(m *machine) {
			m.expect(detach(crush(m.shell, env{"TMUX": "/nowhere/socket"}), sleep(mark)))
		},
		"a terminal that only one of them shows": func(m *machine) {
			m.expect(detach(crush(m.shell, left), sleep(env{"CRUSH": "1", "TMUX_PANE": "", "SSH_TTY": "/dev/pts/1"})))
		},
		"the same pane of another server": func(m *machine) {
			owner := crush(m.shell, env{"TMUX_PANE": "%1", "TMUX": "/nowhere/one"})
			m.expect(detach(owner, sleep(env{"CRUSH": "1", "TMUX": "/nowhere/other"})), gone)
		},
		"its agent has gone, and a younger one has the terminal": func(m *machine) {
			owner := crush(m.shell, left)
			p := owner.Spawn(sleep(mark))
			kill(owner)
			crush(m.shell, left)
			m.expect(p, gone)
		},
		"having been seen counts for more": func(m *machine) {
			owner := crush(m.shell, left)
			p := owner.Spawn(sleep(mark))
			m.look()
			kill(owner)
			m.expect(p, pidText(owner))
		},
		"two bare marks, another home and another pid namespace": func(m *machine) {
			m.expect(detach(m.shell, sleep(env{"CRUSH": "1", "GEMINI_CLI": "1"})))
			m.expect(detach(m.shell, sleep(env{"CRUSH": "1", "HOME": m.t.TempDir()})))
			p := detach(m.shell, sleep(mark))
			m.nested = p.PID
			m.expect(p)
		},
	})
}
