package tree_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

type (
	process = *fakekernel.Process
	spec    = fakekernel.Spec
	env     = map[string]string
)

// The sessions of a scenario, by their ids.
const (
	first  = "11111111-1111-4111-8111-111111111111"
	second = "22222222-2222-4222-8222-222222222222"
)

// machine is a fake kernel with a user's shell, a real home for the agents' files, and an engine that looks at both.
type machine struct {
	*fakekernel.Kernel
	t      *testing.T
	home   string
	shell  process
	engine *watch.Engine
	// self is agentwall's pid, nested a pid in another pid namespace, and hidden a pid that cannot be read.
	self, nested, hidden int
}

// scenarios runs each on a machine of its own, once for each system.
func scenarios(t *testing.T, all map[string]func(*machine)) {
	for name, scenario := range all {
		for system, boot := range fakekernel.Systems {
			t.Run(name+" on "+system, func(t *testing.T) {
				m := &machine{Kernel: boot(), t: t, home: t.TempDir()}
				m.boot()
				scenario(m)
			})
		}
	}
}

func (m *machine) boot() {
	m.self, m.shell = m.Kernel.Self(), m.Spawn(spec{Exe: "/usr/local/bin/bash", NewSession: true, Env: env{"HOME": m.home}})
	m.restart()
}

// restart gives a new agentwall, which knows only what is in the ledger.
func (m *machine) restart() {
	scope := scan.NewScope(m.home, true)
	scope.Dirs = []string{filepath.Join(m.home, "run")}
	m.engine = watch.New(m, scope, builtin.All(), filepath.Join(m.home, "state"))
}

func (m *machine) Self() int { return m.self }

func (m *machine) Namespace(pid int) uint64 {
	if pid == m.nested {
		return proc.FirstNamespace + 1
	}
	return m.Kernel.Namespace(pid)
}

func (m *machine) Lookup(pid int) (proc.Process, proc.Presence) {
	if pid == m.hidden {
		return proc.Process{}, proc.Hidden
	}
	return m.Kernel.Lookup(pid)
}

func (m *machine) look() *rows.Result { return m.engine.Look(scan.Query{Depth: scan.Fresh}) }

// record looks, and leaves what it saw in the ledger alone.
func (m *machine) record() {
	proctest.Must(m.t, m.engine.Record(m.look()))
	m.restart()
}

func (m *machine) write(name, content string) string {
	path := filepath.Join(m.home, name)
	proctest.Must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	proctest.Must(m.t, os.WriteFile(path, []byte(content), 0o600))
	proctest.Must(m.t, os.Chtimes(path, m.Now(), m.Now()))
	return path
}

func (m *machine) claude(parent process, id string) process {
	owner := parent.Spawn(spec{Exe: "/usr/bin/claude"})
	m.claim(owner, id)
	return owner
}

func markerOf(owner process) string { return fmt.Sprintf(".claude/sessions/%d.json", owner.PID) }

// claim writes Claude Code's marker. A second one for the same owner is what /clear does.
func (m *machine) claim(owner process, id string) string {
	return m.write(markerOf(owner), fmt.Sprintf(`{"pid":%d,"sessionId":%q,"procStart":%q}`, owner.PID, id, owner.RecordedStart()))
}

// quit ends Claude Code cleanly, so that it leaves no marker.
func (m *machine) quit(owner process) {
	proctest.Must(m.t, os.Remove(filepath.Join(m.home, markerOf(owner))))
	owner.Exit(0)
}

func (m *machine) threadLock(id string) string {
	return filepath.Join(m.home, ".codex/thread-writer-locks", id+".lock")
}

func (m *machine) codex(parent process, id string, args ...string) process {
	owner := parent.Spawn(spec{Argv: append([]string{"/usr/bin/codex"}, args...)})
	owner.Lock(m.write(".codex/thread-writer-locks/"+id+".lock", ""))
	return owner
}

// crush is an agent that writes no claim, and whose mark says only that some Crush started a process.
func crush(parent process, terminal env) process {
	return parent.Spawn(spec{Exe: "/usr/bin/crush", Env: terminal})
}

func claudeMark(owner process, id string) env {
	return env{"CLAUDE_PID": pidText(owner), "CLAUDE_CODE_SESSION_ID": id}
}

func codexMark(id string) env { return env{"CODEX_THREAD_ID": id} }

func sleep(variables env) spec { return spec{Exe: "/usr/local/bin/sleep", Env: variables} }

func tmux(variables env) spec { return spec{Exe: "/usr/bin/tmux", Env: variables, NewSession: true} }

// detach starts a grandchild whose parent exits at once, so that pid 1 adopts it.
func detach(parent process, s spec) process {
	between := parent.Spawn(spec{Exe: "/bin/sh"})
	defer between.Exit(0)
	return between.Spawn(s)
}

func kill(p process) { p.Die(syscall.SIGKILL) }

// expect looks, and wants a process in the trees of just these sessions. A session is named by any part of its row's id.
func (m *machine) expect(p process, sessions ...string) {
	m.t.Helper()
	var got []string
	for id, tree := range m.look().Trees {
		for _, member := range tree.Members {
			if member.Identity == p.Identity {
				got = append(got, id)
			}
		}
	}
	if slices.Sort(got); !slices.EqualFunc(got, sessions, strings.Contains) {
		m.t.Errorf("pid %d is in the trees of %q, want %q", p.PID, got, sessions)
	}
}

// expectSpared wants a process in no tree, and named as spared by the first session, for a reason.
func (m *machine) expectSpared(p process, why string) {
	m.t.Helper()
	m.expect(p)
	for _, member := range m.look().Trees["claude:"+first].Spared {
		if member.Identity == p.Identity && strings.Contains(member.Why, why) {
			return
		}
	}
	m.t.Errorf("pid %d is not spared as %s", p.PID, why)
}

// expectWhy wants a process in the first session's tree, for a reason.
func (m *machine) expectWhy(p process, why string) {
	m.t.Helper()
	members := m.look().Trees["claude:"+first].Members
	if !slices.ContainsFunc(members, func(member model.Member) bool { return member.Identity == p.Identity && member.Why == why }) {
		m.t.Errorf("pid %d is not listed as %q in %+v", p.PID, why, members)
	}
}

// becomeInit makes pid 1 a program of the user's, as in a container.
func (m *machine) becomeInit(exe string) process {
	m.Init().Exec(spec{Exe: exe, UID: new(os.Getuid()), Env: env{"HOME": m.home}})
	return m.Init()
}

func pidText(p process) string { return strconv.Itoa(p.PID) }

func (m *machine) skipOnMacOS(why string) {
	if m.Machine().OS == "darwin" {
		m.t.Skip(why)
	}
}
