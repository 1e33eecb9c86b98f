package act_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/tree"
	"agentwall/proc"
	"agentwall/proc/fence"
)

// forksAtTheLastMoment is a machine on which the youngest of a family has a child just before its first signal.
type forksAtTheLastMoment struct {
	*machine
	family []process
	size   int
}

func (f *forksAtTheLastMoment) Signal(id proc.Identity, signal syscall.Signal) error {
	if youngest := f.family[len(f.family)-1]; id == youngest.Identity && len(f.family) < f.size {
		f.family = append(f.family, youngest.Spawn(sleep))
	}
	return f.machine.Signal(id, signal)
}

func TestTheKillerEndsItsTreeAndNoMore(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a child that is forked as the tree is frozen is frozen in turn": func(m *machine) {
			forking := &forksAtTheLastMoment{machine: m, family: []process{m.claude(first)}, size: 4}
			m.core.Kernel = forking
			m.do(request(model.Stop, first))
			m.expectSignalled(forking.family...)
		},
		"a tree that has ended is not waited for": func(m *machine) {
			m.claude(first).Spawn(sleep)
			m.expectStopWithinGrace(first)
		},
		"a finder is asked again for what came later": func(m *machine) {
			root := m.shell.Spawn(sleep)
			found := []process{root}
			root.Handle(syscall.SIGTERM, func() {
				found = append(found, detach(root, sleep))
				root.Exit(0)
			})
			m.core.EndTree(m.t.Context(), m.core.Look(scan.Query{Depth: scan.Fresh}), func(view *rows.Result) tree.Tree {
				return view.Descendants(found[len(found)-1].Identity)
			})
			m.expectSignalled(found...)
		},
		"one leftover goes without the others, though no owner of theirs is known": func(m *machine) {
			m.write(".codex/thread-writer-locks/"+first+".lock", "")
			chosen := detach(m.shell, threadCommand)
			detach(m.shell, threadCommand)
			m.do(model.Request{Action: model.StopProcess, Targets: []string{first}, Process: new(strconv.Itoa(chosen.PID))})
			m.expectSignalled(chosen)
		},
		"a session that had no leftovers in the plan loses none": func(m *machine) {
			owner := m.claude(first)
			owner.Spawn(tool(owner, first))
			plan := m.plan(model.Request{Action: model.Stop, Targets: []string{first}, Leftovers: true})
			owner.Exit(1)
			m.apply(plan, model.Done)
			m.expectSignalled()
		},
		"another session of the owner keeps its second owner": func(m *machine) {
			owner, other := m.shell.Spawn(spec{Exe: "/usr/bin/claude"}), m.claude(second)
			other.Spawn(sleep)
			for name, id := range map[string]string{markerOf(owner): first, ".claude/sessions/4000.json": second} {
				m.write(name, fmt.Sprintf(`{"pid":%d,"sessionId":%q,"procStart":%q}`, owner.PID, id, owner.RecordedStart()))
			}
			plan := m.plan(request(model.Stop, first))
			m.expectText(fmt.Sprint(plan.Steps), "ends too")
			m.apply(plan, model.Done)
			m.expectSignalled(owner)
		},
	})
}

func (m *machine) expectNoHint(result model.Result) {
	m.t.Helper()
	if result.Outcome != model.Done || result.Hint != "" {
		m.t.Errorf("got %+v, want it done and no hint", result)
	}
}

func TestAStopSaysHowItEnded(t *testing.T) {
	interrupted := func(m *machine) model.Result {
		ctx, cancel := context.WithCancel(m.t.Context())
		cancel()
		return m.core.Apply(ctx, m.plan(request(model.Stop, first)), nil)
	}
	scenarios(t, map[string]func(*machine){
		"KILL is not mentioned if TERM was enough": func(m *machine) {
			m.claude(first)
			if result := m.do(request(model.Stop, first)); !strings.HasSuffix(result.Summary, ": 1 process ended") {
				m.t.Errorf("the summary is %q", result.Summary)
			}
		},
		"a process that no signal reaches": func(m *machine) {
			if fence.Inside() {
				m.t.Skip("inside a fence, the hint is about that")
			}
			m.unkillable = m.claude(first).PID
			m.expectText(m.apply(m.plan(request(model.Stop, first)), model.Failed).Hint, "another user")
		},
		"an interruption with work left": func(m *machine) {
			m.claude(first).Handle(syscall.SIGTERM, func() {})
			m.expectText(interrupted(m).Hint, "run it again")
		},
		"an interruption with none": func(m *machine) {
			m.claude(first)
			m.expectNoHint(interrupted(m))
		},
	})
}
