package tree_test

import (
	"os"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

func TestAMarkWithAPidLeadsOnlyToItsOwnOwner(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"the living owner decides after /clear": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := detach(owner, sleep(claudeMark(owner, first)))
			m.claim(owner, second)
			m.expect(p, second)
		},
		"the id decides among the sessions of one owner": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.write(".claude/sessions/7.json", `{"pid":`+pidText(owner)+`,"sessionId":"`+second+`"}`)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
			m.expect(detach(owner, sleep(claudeMark(owner, second))), second)
		},
		"among those of the mark's agent, and never for a lock": func(m *machine) {
			owner := m.claude(m.shell, first)
			owner.Lock(m.write(".codex/thread-writer-locks/"+second+".lock", ""))
			m.write(".claude/daemon.lock", `{"pid":`+pidText(owner)+`}`)
			m.expect(detach(owner, sleep(claudeMark(owner, second))), first)
			m.expect(detach(owner, sleep(env{"CLAUDE_PID": pidText(owner)})), first)
		},
		"a dead owner's marker decides too": func(m *machine) {
			m.skipOnMacOS("a marker's start is in whole seconds, and so identifies no dead owner")
			owner := m.claude(m.shell, first)
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.claim(owner, second)
			kill(owner)
			m.expect(p, second)
		},
		"and so does its record": func(m *machine) {
			owner := m.claude(m.shell, second)
			m.record()
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.quit(owner)
			m.expect(p, second)
		},
		"of two records, the one with the mark's id counts": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.record()
			m.claim(owner, second)
			m.record()
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.quit(owner)
			m.expect(p, first)
		},
		"an owner that is a zombie is dead": func(m *machine) {
			owner := m.claude(m.shell.Spawn(spec{KeepsZombies: true}), first)
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.quit(owner)
			m.expect(p, first)
		},
		"a neighbour's marker and record say nothing": func(m *machine) {
			owner, neighbour := m.claude(m.shell, first), m.claude(m.shell, second)
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.quit(owner)
			m.record()
			kill(neighbour)
			m.expect(p, first)
		},
		"nor does a dead lock with the pid that names no session": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.write(".claude/daemon.lock", `{"pid":`+pidText(owner)+`}`)
			m.quit(owner)
			m.expect(p, first)
		},
		"nor do those of another agent with the pid": func(m *machine) {
			owner := m.claude(m.shell, second)
			m.record()
			kill(owner)
			m.expect(detach(m.shell, sleep(env{"COPILOT_LOADER_PID": pidText(owner), "COPILOT_AGENT_SESSION_ID": first})), "copilot:"+first)
		},
		"nor do those of an earlier boot": func(m *machine) {
			m.Reboot()
			m.boot()
			m.claude(m.shell, second)
			m.record()
			m.Advance(time.Minute)
			m.Reboot()
			m.boot()
			owner := m.shell.Spawn(sleep(nil))
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			owner.Exit(0)
			m.expect(p, first)
		},
		"nor does a marker with another id and no start time": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.write(markerOf(owner), `{"pid":`+pidText(owner)+`,"sessionId":"`+second+`"}`)
			kill(owner)
			m.expect(p, first)
		},
		"a younger session has the pid, alive and then dead": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := owner.Spawn(sleep(claudeMark(owner, first)))
			m.quit(owner)
			m.SetNextPID(owner.PID)
			successor := m.claude(m.shell, second)
			m.expect(p, first)
			kill(successor)
			m.restart()
			m.expect(p, first)
		},
		"an older session has the pid, so either could be meant": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.record()
			leftover := owner.Spawn(sleep(claudeMark(owner, first)))
			m.quit(owner)
			m.SetNextPID(owner.PID)
			successor := m.claude(m.shell, second)
			m.expect(detach(leftover, sleep(nil)))
			m.expect(detach(successor, sleep(claudeMark(successor, second))), second)
		},
		"the same session has the pid again": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.record()
			m.quit(owner)
			m.SetNextPID(owner.PID)
			owner = m.claude(m.shell, first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
		},
		"a living owner's own record is no rival": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.record()
			m.claim(owner, second)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), second)
		},
		"an older stranger has the pid": func(m *machine) {
			owner := m.claude(m.shell, first)
			leftover := owner.Spawn(sleep(claudeMark(owner, first)))
			kill(owner)
			m.Advance(time.Second)
			m.SetNextPID(owner.PID)
			stranger := m.shell.Spawn(sleep(nil))
			p := detach(leftover, sleep(nil))
			m.expect(p, first)
			// If it is the same agent, it may be about to claim a session.
			stranger.Exec(spec{Exe: "/usr/bin/claude"})
			m.restart()
			m.expect(p)
		},
		"a running process that owns nothing has the pid": func(m *machine) {
			m.expect(detach(m.shell, sleep(claudeMark(m.shell, first))))
		},
		"a process that cannot be read has the pid": func(m *machine) {
			owner := m.shell.Spawn(sleep(nil))
			m.hidden = owner.PID
			m.expect(detach(owner, sleep(claudeMark(owner, first))))
		},
		"the mark of a living owner has no session id": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.expect(detach(owner, sleep(env{"CLAUDE_PID": pidText(owner)})), first)
		},
		"the mark has no session id": func(m *machine) {
			owner := m.shell.Spawn(sleep(nil))
			p := owner.Spawn(sleep(env{"OPENCODE_PID": pidText(owner)}))
			owner.Exit(0)
			m.expect(p, pidText(owner))
		},
	})
}

func TestAMarkWithOnlyAnIDNeedsItsOwnerAccountedFor(t *testing.T) {
	ephemeral := spec{Argv: []string{"/usr/bin/codex", "exec", "--ephemeral"}}
	scenarios(t, map[string]func(*machine){
		"the owner lives, or has left its lock": func(m *machine) {
			m.shell.Spawn(ephemeral)
			owner := m.codex(m.shell, first)
			p := detach(owner, sleep(codexMark(first)))
			m.expect(p, first)
			kill(owner)
			m.restart()
			m.expect(p, first)
		},
		"an older agent could have had the session": func(m *machine) {
			other := m.shell.Spawn(ephemeral)
			p := detach(other, sleep(codexMark(first)))
			m.expect(p)
			other.Exit(0)
			m.expect(p, first)
		},
		"and still could once a younger owner has it": func(m *machine) {
			p := detach(m.shell.Spawn(ephemeral), sleep(codexMark(first)))
			m.codex(m.shell, first)
			m.expect(p)
		},
		"a younger agent, a helper, another agent and another home's could not": func(m *machine) {
			m.shell.Spawn(spec{Exe: "/usr/bin/codex"})
			m.claude(m.shell, second)
			m.shell.Spawn(sleep(env{"HOME": m.t.TempDir()})).Spawn(ephemeral)
			p := detach(m.shell, sleep(codexMark(first)))
			m.shell.Spawn(ephemeral)
			m.expect(p, first)
		},
		"the session has two owners": func(m *machine) {
			owner := m.claude(m.shell, first)
			m.claude(m.shell, first)
			m.expect(detach(owner, sleep(env{"CLAUDE_CODE_SESSION_ID": first})))
		},
	})
}

func TestANeighbourInAnotherTerminalIsNotInDoubtOnceTheOwnerOnRecordHasDied(t *testing.T) {
	neighbour := func(m *machine, pane string) { m.claude(m.shell.Spawn(sleep(env{"TMUX_PANE": pane})), second) }
	leftover := func(m *machine) process {
		return detach(m.shell, sleep(env{"CLAUDE_CODE_SESSION_ID": first, "TMUX_PANE": "%1"}))
	}
	recordedOwner := func(m *machine) process {
		defer m.record()
		return m.claude(m.shell.Spawn(sleep(env{"TMUX_PANE": "%3"})), first)
	}
	scenarios(t, map[string]func(*machine){
		"so the process is a leftover": func(m *machine) {
			neighbour(m, "%2")
			m.quit(recordedOwner(m))
			m.expect(leftover(m), first)
		},
		"but one in the same terminal is": func(m *machine) {
			neighbour(m, "%1")
			m.quit(recordedOwner(m))
			m.expect(leftover(m))
		},
		"and any is, with no record": func(m *machine) {
			neighbour(m, "%2")
			m.expect(leftover(m))
		},
		"or with one of an earlier boot": func(m *machine) {
			m.Reboot()
			m.boot()
			m.quit(recordedOwner(m))
			m.Reboot()
			m.boot()
			m.Advance(time.Minute)
			neighbour(m, "%2")
			m.expect(leftover(m))
		},
		"or of two owners": func(m *machine) {
			neighbour(m, "%2")
			twin := m.claude(m.shell, first)
			m.quit(recordedOwner(m))
			m.quit(twin)
			m.expect(leftover(m))
		},
		"or of an owner that is younger than the process": func(m *machine) {
			neighbour(m, "%2")
			p := leftover(m)
			m.quit(recordedOwner(m))
			m.expect(p)
		},
		"or of one that lives on in another session": func(m *machine) {
			m.claim(recordedOwner(m), second)
			m.expect(leftover(m))
		},
	})
}

func TestOfSeveralMarksTheInnermostCounts(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"an agent under another": func(m *machine) {
			outer := m.claude(m.shell, first)
			inner := m.codex(outer.Spawn(sleep(claudeMark(outer, first))), second)
			p := detach(inner, sleep(codexMark(second)))
			m.expect(p, second)
			// With the inner owner gone, nothing tells which of the two started later.
			kill(inner)
			proctest.Must(m.t, os.Remove(m.threadLock(second)))
			m.restart()
			m.expect(p)
		},
		"a mark that leads nowhere could be the inner one": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := detach(owner.Spawn(sleep(claudeMark(owner, first))), sleep(env{"CRUSH": "1"}))
			m.expect(p)
			kill(owner)
			m.expect(p)
		},
		"unless the owner has it too": func(m *machine) {
			owner := m.claude(crush(m.shell, nil).Spawn(sleep(env{"CRUSH": "1"})), first)
			m.expect(detach(owner, sleep(claudeMark(owner, first))), first)
		},
		"under a daemon, only its own threads' marks count": func(m *machine) {
			outer, neighbour := m.claude(m.shell, first), "33333333-3333-4333-8333-333333333333"
			m.codex(m.shell, neighbour)
			daemon := m.codex(outer.Spawn(sleep(claudeMark(outer, first))), second, "app-server")
			m.expect(daemon.Spawn(sleep(nil)))
			m.expect(daemon.Spawn(sleep(codexMark(second))), second)
			m.expect(daemon.Spawn(sleep(codexMark(neighbour))))
		},
		"under a daemon, an unloaded thread keeps its own": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			m.expect(daemon.Spawn(sleep(codexMark(second))), second)
			m.expect(daemon.Spawn(sleep(env{"GJC_SESSION_ID": second})))
		},
	})
}
