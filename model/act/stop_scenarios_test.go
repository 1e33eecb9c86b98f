package act_test

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// daemon starts Codex's daemon with some threads loaded, and waits until it has a row.
func (m *machine) daemon(threads ...string) process {
	daemon := m.shell.Spawn(spec{Argv: []string{"/usr/bin/codex", "app-server"}})
	for _, id := range threads {
		daemon.Lock(m.write(".codex/thread-writer-locks/"+id+".lock", ""))
	}
	m.Advance(time.Minute)
	return daemon
}

func TestAStopPlansOnlyWhatItsTargetNames(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a session: its tree, what detached from it, and its leftovers": func(m *machine) {
			old := m.leftover(first)
			owner, neighbour := m.claude(first), m.claude(second)
			child, detached := owner.Spawn(sleep), detach(owner, tool(owner, first))
			detach(neighbour, tool(neighbour, second))
			m.leftover(second)
			for _, r := range []model.Request{request(model.Stop, first), stopPID(owner)} {
				plan := m.plan(r)
				m.expectSteps(plan, model.Signal, owner, child, detached, old)
				m.expectSteps(plan, model.Note)
			}
			m.expectText(m.plan(stopPID(owner)).Title, " of ")
		},
		"one of two owners, by its pid or its file": func(m *machine) {
			m.leftover(first)
			owner, twin := m.claude(first), m.claude(first)
			detached := detach(owner, tool(owner, first))
			detach(twin, tool(twin, first))
			m.refuses(request(model.Stop, first), model.CodeAmbiguous)
			m.refuses(stopPID(m.shell, first), model.CodeNotOwner)
			for _, r := range []model.Request{stopPID(owner), stopPID(owner, first), request(model.Stop, filepath.Join(m.home, markerOf(owner)))} {
				m.expectSteps(m.plan(r), model.Signal, owner, detached)
			}
		},
		"a bare pid, unless only a dead lock names it": func(m *machine) {
			owner := m.claude(first)
			stranger, child, named := m.shell.Spawn(sleep), owner.Spawn(sleep), m.shell.Spawn(sleep)
			for name, p := range map[string]process{"run/a.pid": child, "run/b.pid": named} {
				long := m.Now().Add(-30 * time.Minute)
				proctest.Must(m.t, os.Chtimes(m.write(name, strconv.Itoa(p.PID)), long, long))
			}
			m.expectSteps(m.plan(stopPID(stranger)), model.Signal, stranger)
			m.expectSteps(m.plan(stopPID(child)), model.Signal, child)
			m.refuses(stopPID(named), model.CodeReused)
			byFile := request(model.Stop, filepath.Join(m.home, "run/b.pid"))
			m.refuses(byFile, model.CodeReused)
			m.expectText(m.core.Plan(byFile).Refusal.Hint, "stranger")
		},
		"the holder of a version lock, as a process of no session": func(m *machine) {
			holder := m.shell.Spawn(sleep)
			m.write(".local/state/claude/locks/1.0.lock", `{"pid":`+strconv.Itoa(holder.PID)+`}`)
			m.expectText(m.plan(stopPID(holder)).Title, "(sleep)")
		},
		"a daemon whole, with what is spared under it": func(m *machine) {
			daemon := m.daemon(first)
			editor := daemon.Spawn(spec{Exe: "/usr/bin/vim"})
			other := daemon.Spawn(sleep)
			m.write("run/other.pid", strconv.Itoa(other.PID))
			plan := m.plan(stopPID(daemon))
			m.expectText(plan.Title, " of codex ")
			m.expectSteps(plan, model.Spare, editor, other)
		},
		"a session that has another of its agent under it": func(m *machine) {
			outer := m.claude(first)
			m.shell = outer.Spawn(sleep)
			inner := m.claude(second)
			m.expectSteps(m.plan(request(model.Stop, first)), model.Spare, inner)
		},
		"no manager that everything runs under, but one of a project": func(m *machine) {
			for _, name := range []string{"systemd", "init", "launchd"} {
				m.refuses(stopPID(m.shell.Spawn(spec{Exe: "/usr/bin/" + name})), model.CodeProtected)
			}
			m.plan(stopPID(m.shell.Spawn(spec{Exe: "/usr/bin/runsv"})))
		},
		"no supervisor of a fence": func(m *machine) {
			m.refuses(stopPID(m.shell.Spawn(spec{Exe: "/usr/bin/signal-fence"})), model.CodeProtected)
		},
	})
}

func TestAStopFollowsItsTreeAndNoOther(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"what the owner starts as it goes, but no new owner": func(m *machine) {
			owner, neighbour := m.claude(first), m.claude(second)
			m.leftover(second)
			detach(neighbour, tool(neighbour, second))
			var late process
			owner.Handle(syscall.SIGTERM, func() {
				late = detach(owner, tool(owner, first))
				successor := m.claude(first)
				detach(successor, tool(successor, first))
				owner.Exit(0)
			})
			result := m.do(request(model.Stop, first))
			m.expectSignalled(owner, late)
			m.expectText(result.Steps[0].Why, "after TERM")
		},
		"what a leftover starts as it goes": func(m *machine) {
			old := m.leftover(first)
			m.claude(first)
			var late process
			old.Handle(syscall.SIGTERM, func() {
				late = detach(old, spec{Exe: "/usr/local/bin/sleep"})
				old.Exit(0)
			})
			m.do(model.Request{Action: model.Stop, Targets: []string{first}, Leftovers: true})
			m.expectSignalled(old, late)
		},
		"one of two owners takes no leftover but its own": func(m *machine) {
			m.skipOnMacOS("a marker's start is in whole seconds, and so identifies no dead owner")
			m.leftover(first)
			owner, twin := m.claude(first), m.claude(first)
			detach(twin, tool(twin, first))
			var late process
			owner.Handle(syscall.SIGTERM, func() {
				late = detach(owner, tool(owner, first))
				owner.Exit(0)
			})
			m.do(stopPID(owner))
			m.expectSignalled(owner, late)
		},
		"nor that of a twin that died after the plan": func(m *machine) {
			owner, twin := m.claude(first), m.claude(first)
			own := detach(owner, tool(owner, first))
			twin.Spawn(tool(twin, first))
			plan := m.plan(stopPID(owner))
			twin.Exit(1)
			m.apply(plan, model.Done)
			m.expectSignalled(owner, own)
		},
		"a whole session takes its leftovers, and a child that came after the plan": func(m *machine) {
			old, owner := m.leftover(first), m.claude(first)
			plan := m.plan(request(model.Stop, first))
			late := owner.Spawn(sleep)
			m.apply(plan, model.Done)
			m.expectSignalled(old, owner, late)
		},
		"all leftovers are those of the sessions in the plan": func(m *machine) {
			named, owner := m.leftover(first), m.claude(second)
			owner.Spawn(tool(owner, second))
			plan := m.plan(model.Request{Action: model.Stop, Leftovers: true})
			owner.Exit(1)
			m.apply(plan, model.Done)
			m.expectSignalled(named)
		},
		"what ignores TERM gets KILL": func(m *machine) {
			owner := m.claude(first)
			owner.Handle(syscall.SIGTERM, func() {})
			m.expectText(m.do(model.Request{Action: model.Stop, Targets: []string{first}, Grace: time.Millisecond}).Summary, "1 by KILL")
			m.expectSignalled(owner)
		},
	})
}
