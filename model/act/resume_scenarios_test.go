package act_test

import (
	"path/filepath"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/history"
)

func TestAResumeMakesWayOnlyForItsOwnSession(t *testing.T) {
	replace := func(id string) model.Request {
		return model.Request{Action: model.Resume, Targets: []string{id}, Detach: true, Replace: true}
	}
	// The launch fails, after all that comes before it has been done.
	resume := func(m *machine, r model.Request) {
		m.expectText(m.apply(m.plan(r), model.Failed).Summary, errNoLaunch.Error())
	}
	scenarios(t, map[string]func(*machine){
		"beside a living neighbour": func(m *machine) {
			marker, old := m.dead(first), m.leftover(first)
			m.claude(second)
			resume(m, request(model.Resume, first))
			m.expectSignalled(old)
			m.expectFile(marker, false)
		},
		"with its leftovers kept": func(m *machine) {
			marker := m.dead(first)
			m.leftover(first)
			resume(m, model.Request{Action: model.Resume, Targets: []string{first}, Detach: true, KeepLeftovers: true})
			m.expectSignalled()
			m.expectFile(marker, false)
		},
		"in place of a living owner": func(m *machine) {
			old, owner := m.leftover(first), m.claude(first)
			m.refuses(request(model.Resume, first), model.CodeLive)
			resume(m, replace(first))
			m.expectSignalled(owner, old)
			m.expectFile(filepath.Join(m.home, markerOf(owner)), false)
		},
		"not while an agent with no marker may have written to it": func(m *machine) {
			m.dead(first)
			m.Advance(time.Minute)
			unnamed := m.shell.Spawn(spec{Exe: "/usr/bin/claude"})
			m.Advance(time.Minute)
			m.plan(request(model.Resume, first))
			m.dead(first)
			m.refuses(request(model.Resume, first), model.CodeInconclusive)
			unnamed.Chdir("/elsewhere")
			m.shell.Spawn(spec{Exe: "/usr/bin/crush"})
			m.plan(request(model.Resume, first))
		},
		"unless its own owner was seen, and explains the writing": func(m *machine) {
			m.shell.Spawn(spec{Exe: "/usr/bin/claude"})
			m.Advance(time.Minute)
			owner := m.claude(first)
			m.record()
			owner.Exit(1)
			m.refuses(request(model.Resume, first), model.CodeInconclusive)
			m.core.BeginWatching(history.Gap{})
			m.record()
			m.plan(request(model.Resume, first))
			m.Advance(time.Minute)
			m.dead(first)
			m.refuses(request(model.Resume, first), model.CodeInconclusive)
		},
		"a living session is replaced whoever else is in its folder": func(m *machine) {
			m.shell.Spawn(spec{Exe: "/usr/bin/claude"})
			m.Advance(time.Minute)
			m.leftover(first)
			owner, keeping := m.claude(first), replace(first)
			keeping.KeepLeftovers = true
			m.expectSteps(m.plan(keeping), model.Signal, owner)
		},
		"not while an owner survives its stop": func(m *machine) {
			m.unkillable = m.claude(first).PID
			m.expectText(m.apply(m.plan(replace(first)), model.Failed).Summary, "was not resumed")
		},
		"nor over an owner that no stop may touch": func(m *machine) {
			m.shell.Exec(spec{Env: map[string]string{"HOME": m.t.TempDir()}})
			m.claude(first)
			m.refuses(replace(first), model.CodeOutsideHome)
		},
		"all that are down, and no others": func(m *machine) {
			m.claude(second)
			m.plan(model.Request{Action: model.Resume, All: true})
			m.dead(first)
			if plan := m.plan(model.Request{Action: model.Resume, All: true}); plan.Steps[len(plan.Steps)-1].Verb != model.Launch {
				m.t.Errorf("the plan is %+v", plan.Steps)
			}
		},
	})
}
