package tree_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentwall/model/scan"
	"agentwall/model/tree"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestATreeEndsAtItsBoundaries(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a multiplexer, another session, a daemon and agentwall": func(m *machine) {
			owner := m.claude(m.shell, first)
			server, inner := owner.Spawn(tmux(nil)), m.claude(owner, second)
			daemon, self := owner.Spawn(spec{Argv: []string{"/usr/bin/codex", "app-server"}}), owner.Spawn(spec{Exe: "/usr/bin/agentwall"})
			m.self = self.PID
			for why, boundary := range map[string]process{"multiplexer": server, "daemon": daemon, "agentwall": self} {
				m.expectSpared(boundary, why)
				m.expect(boundary.Spawn(sleep(nil)))
			}
			m.expect(inner.Spawn(sleep(nil)), second)
			for _, spared := range m.look().Trees["claude:"+first].Spared {
				if spared.PID == inner.PID && spared.Why != "the owner of another session" {
					m.t.Errorf("the inner session is spared as %s", spared.Why)
				}
			}
		},
		"what a claim calls an editor or a daemon": func(m *machine) {
			owner := m.claude(m.shell, first)
			editor, daemon := owner.Spawn(sleep(nil)), owner.Spawn(sleep(nil))
			m.write(".claude/ide/4100.lock", pidText(editor))
			m.write(".claude/daemon.lock", `{"pid":`+pidText(daemon)+`}`)
			m.expect(editor.Spawn(sleep(nil)))
			m.expect(daemon.Spawn(sleep(nil)), "daemon.lock")
			m.expect(daemon.Spawn(tmux(nil)))
		},
		"but not at the holder of a version lock": func(m *machine) {
			holder := m.claude(m.shell, first).Spawn(sleep(nil))
			m.write(".local/state/claude/locks/2.1.0.lock", `{"pid":`+pidText(holder)+`}`)
			m.expect(holder, "2.1.0.lock", first)
			m.expect(holder.Spawn(sleep(nil)), first)
		},
		"pid 1 has no tree, since it adopts every orphan": func(m *machine) {
			m.claim(m.becomeInit("/usr/bin/claude"), first)
			m.expect(m.Init(), first)
			m.expect(m.shell)
		},
		"a daemon has only what no thread has": func(m *machine) {
			daemon := m.codex(m.shell, first, "app-server")
			m.Advance(time.Minute)
			m.expect(daemon.Spawn(sleep(codexMark(first))), first)
		},
		"a session of another home has its tree too": func(m *machine) {
			m.home = m.t.TempDir()
			owner := m.claude(m.shell.Spawn(sleep(env{"HOME": m.home})), first)
			m.expect(owner.Spawn(sleep(nil)), first+" (outside)")
		},
		"a file that others can write gives no tree": func(m *machine) {
			m.claude(m.shell, first)
			for _, mode := range []os.FileMode{0o602, 0o620} {
				owner := m.claude(m.shell, first)
				proctest.Must(m.t, os.Chmod(m.claim(owner, first), mode))
				m.expect(owner.Spawn(sleep(nil)))
			}
		},
		"a link's mode means nothing": func(m *machine) {
			owner := m.shell.Spawn(sleep(nil))
			m.write("run/other", "")
			proctest.Must(m.t, os.Symlink(m.Machine().Host+"-"+pidText(owner), filepath.Join(m.home, "run/SingletonLock")))
			m.expect(owner.Spawn(sleep(nil)), "SingletonLock")
		},
		"nor does one that names a multiplexer, or a process of another home": func(m *machine) {
			server, elsewhere := m.shell.Spawn(tmux(nil)), m.shell.Spawn(sleep(env{"HOME": m.t.TempDir()}))
			m.claim(server, first)
			m.claim(elsewhere, second)
			m.expect(server.Spawn(sleep(nil)))
			m.expect(elsewhere.Spawn(sleep(nil)))
		},
	})
}

func TestEveryOwnerOfASharedSessionServesMany(t *testing.T) {
	owner := &world.Process{Process: proc.Process{Identity: proc.Identity{PID: 1000}}}
	all := tree.Sessions{ByOwner: map[proc.Identity][]*tree.Session{owner.Identity: {{Shared: true}}}}
	if got := all.ServesMany(owner); got != tree.SharedDaemon {
		t.Errorf("got %q", got)
	}
}

func TestTheTreeOfSeveralTargetsHasEachProcessOnce(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"though a child is named before its parent": func(m *machine) {
			parent := m.shell.Spawn(sleep(nil))
			child := parent.Spawn(sleep(nil))
			parent.Spawn(sleep(nil))
			if got := m.look().Descendants(child.Identity, parent.Identity).Members; len(got) != 3 {
				m.t.Errorf("got %+v", got)
			}
		},
	})
}

func TestInspectTellsAnAgentFromAnyOtherProcess(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"by its program, or by its session": func(m *machine) {
			starting, renamed := m.shell.Spawn(spec{Exe: "/usr/bin/claude"}), m.shell.Spawn(sleep(nil))
			m.claim(renamed, first)
			for p, want := range map[process]bool{starting: true, renamed: true, m.shell: false} {
				if got := m.look().Inspect(p.PID); got.Agent != want {
					m.t.Errorf("got %+v", got)
				}
			}
		},
		"and a free pid from a hidden one": func(m *machine) {
			m.hidden = 4001
			result := m.engine.Look(scan.Query{Depth: scan.Fresh, PIDs: []int{4000, m.hidden}})
			for pid, want := range map[int]proc.Presence{4000: proc.Absent, m.hidden: proc.Hidden} {
				if got := result.Inspect(pid); got.Presence != want || got.Ours {
					m.t.Errorf("pid %d: got %+v", pid, got)
				}
			}
		},
	})
}
