package tree_test

import (
	"testing"
	"time"
)

func TestAKernelSessionCountsOnlyIfTheTreeMadeIt(t *testing.T) {
	ownSession := spec{Exe: "/bin/bash", NewSession: true}
	scenarios(t, map[string]func(*machine){
		"a tool's": func(m *machine) {
			m.expect(detach(m.claude(m.shell, first).Spawn(ownSession), sleep(nil)), first)
		},
		"the user's shell's, while a tool lives and after": func(m *machine) {
			tool, job := m.claude(m.shell, first).Spawn(sleep(nil)), detach(m.shell, sleep(nil))
			tool.Spawn(sleep(nil))
			m.expect(job)
			tool.Exit(0)
			m.expect(job)
		},
		"the owner's own, which it may have had from a launcher": func(m *machine) {
			launcher := m.shell.Spawn(ownSession)
			job := detach(launcher, sleep(nil))
			launcher.Exec(spec{Exe: "/usr/bin/claude"})
			m.claim(launcher, first)
			m.expect(job)
			kill(launcher)
			m.expect(job)
		},
		"the user's shell's, in which a tool left a child before it made its own": func(m *machine) {
			job := detach(m.shell, sleep(nil))
			tool := m.claude(m.shell, first).Spawn(sleep(nil))
			tool.Spawn(sleep(nil))
			tool.Exec(ownSession)
			m.expect(job)
			m.expect(m.shell)
		},
		"a zombie in a tool's": func(m *machine) {
			zombie := detach(m.claude(m.shell, first).Spawn(ownSession), spec{KeepsZombies: true}).Spawn(sleep(nil))
			m.expect(zombie, first)
			zombie.Exit(0)
			m.Advance(time.Minute)
			m.expect(zombie)
		},
		"a tool that forks as it ends": func(m *machine) {
			tool := m.claude(m.shell, first).Spawn(ownSession)
			m.look()
			p := tool.Spawn(sleep(nil))
			tool.Exit(0)
			m.expect(p, first)
			m.Advance(time.Minute)
			m.expect(p, first)
			m.expect(detach(p, sleep(nil)), first)
		},
		"a tool that is still a zombie": func(m *machine) {
			tool := m.claude(m.shell, first).Spawn(spec{Exe: "/bin/sh", KeepsZombies: true}).Spawn(ownSession)
			m.look()
			p := tool.Spawn(sleep(nil))
			tool.Exit(0)
			m.expect(p, first)
			m.expect(tool)
		},
		"a tool's child that outlives it, and forks later": func(m *machine) {
			tool := m.claude(m.shell, first).Spawn(ownSession)
			child := tool.Spawn(sleep(nil))
			m.look()
			tool.Exit(0)
			m.Advance(time.Minute)
			m.expect(detach(child, sleep(nil)), first)
		},
		"no zombie, and no child of a multiplexer that has left it": func(m *machine) {
			tool := m.claude(m.shell, first).Spawn(ownSession)
			server := detach(tool, spec{Exe: "/bin/sh", KeepsZombies: true})
			child, zombie := server.Spawn(sleep(nil)), detach(tool, spec{KeepsZombies: true}).Spawn(sleep(nil))
			server.Exec(tmux(nil))
			zombie.Exit(0)
			m.expect(child)
			m.expect(zombie)
		},
		"a stranger takes the number at once": func(m *machine) {
			tool := m.claude(m.shell, first).Spawn(ownSession)
			m.look()
			tool.Exit(0)
			m.SetNextPID(tool.PID)
			stranger := m.shell.Spawn(ownSession)
			m.expect(stranger.Spawn(sleep(nil)))
			m.expect(stranger)
		},
		"a stranger takes the number and leaves, during a gap in watching": func(m *machine) {
			tool := m.claude(m.shell, first).Spawn(ownSession)
			m.look()
			tool.Exit(0)
			m.Advance(2 * time.Second)
			m.SetNextPID(tool.PID)
			stranger := m.shell.Spawn(ownSession)
			p := stranger.Spawn(sleep(nil))
			stranger.Exit(0)
			m.expect(p)
		},
		"an editor in it could have started what is younger": func(m *machine) {
			owner := m.claude(m.shell, first)
			tool, otherTool := owner.Spawn(ownSession), owner.Spawn(ownSession)
			older, editor := detach(tool, sleep(nil)), detach(tool, spec{Exe: "/usr/bin/vim"})
			m.expect(editor)
			m.expect(detach(editor, sleep(nil)))
			m.expect(older, first)
			m.expect(detach(otherTool, sleep(nil)), first)
		},
		"what agentwall runs under": func(m *machine) {
			launcher := detach(m.claude(m.shell, first).Spawn(ownSession), sleep(nil))
			m.self = launcher.Spawn(spec{Exe: "/usr/bin/agentwall"}).PID
			m.expect(launcher)
		},
	})
}
