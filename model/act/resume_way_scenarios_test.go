package act_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// atLaunch lets a test look at the moment of a launch, which then fails with the error that it gives.
type atLaunch struct {
	noLauncher
	look func() error
}

func (a atLaunch) Launch(string, proc.Command) (act.Launched, error) { return nil, a.look() }

// scanCounter counts how often every process is listed.
type scanCounter struct {
	proc.Kernel
	scans int
}

func (c *scanCounter) Processes() ([]proc.Process, error) {
	c.scans++
	return c.Kernel.Processes()
}

func TestAResumeDoesNoMoreAndNoLessThanItsLaunchNeeds(t *testing.T) {
	replace := model.Request{Action: model.Resume, Targets: []string{first}, Detach: true, Replace: true}
	scenarios(t, map[string]func(*machine){
		"the session is down from the moment that its marker goes": func(m *machine) {
			marker := m.dead(first)
			m.core.Detached = atLaunch{look: func() error {
				m.expectFile(marker, false)
				if rows := m.core.Look(scan.Query{Depth: scan.Fresh}).Rows; len(rows) != 1 || rows[0].State != model.Down {
					m.t.Errorf("the wall has %+v", rows)
				}
				return &model.Refusal{Reason: "no window", Hint: "close some"}
			}}
			m.expectText(m.apply(m.plan(request(model.Resume, first)), model.Failed).Hint, "close some")
		},
		"one that is only on record needs no reap, and gets no row if it fails": func(m *machine) {
			proctest.Must(m.t, os.Remove(m.dead(first)))
			proctest.Must(m.t, os.MkdirAll(filepath.Join(m.home, "state/locks/reap"), 0o700))
			m.expectText(m.apply(m.plan(request(model.Resume, first)), model.Failed).Summary, errNoLaunch.Error())
			if records := m.core.Look(scan.Query{Depth: scan.Fresh}).Records; len(records) > 0 {
				m.t.Errorf("the ledger has %+v", records)
			}
		},
		"with nothing to stop, the machine is scanned once": func(m *machine) {
			m.dead(first)
			counter := &scanCounter{Kernel: m}
			m.core = act.New(watch.New(counter, m.core.Scope, m.core.Agents, m.core.Store.Dir()))
			m.core.Detached = atLaunch{look: func() error {
				if counter.scans != 1 {
					m.t.Errorf("there were %d scans", counter.scans)
				}
				return errNoLaunch
			}}
			plan := m.plan(request(model.Resume, first))
			counter.scans = 0
			m.expectText(m.apply(plan, model.Failed).Summary, errNoLaunch.Error())
		},
		"both owners of a duplicate are replaced": func(m *machine) {
			one, two := m.claude(first), m.claude(first)
			m.expectSteps(m.plan(replace), model.Signal, one, two)
		},
		"a leftover beside a living owner is named once": func(m *machine) {
			old, named := m.leftover(first), 0
			m.claude(first)
			for _, step := range m.plan(replace).Steps {
				if step.PID == old.PID {
					named++
				}
			}
			if named != 1 {
				m.t.Errorf("it is named %d times", named)
			}
		},
	})
}

func TestANeighbourOfAVersionWithNoMarkerMayHaveSwitchedSessions(t *testing.T) {
	old := spec{Exe: "/usr/bin/node", Argv: []string{"node", "/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js", "--session-id", second}}
	writtenLater := func(m *machine) {
		m.Advance(time.Minute)
		m.dead(first)
	}
	scenarios(t, map[string]func(*machine){
		"with no marker": func(m *machine) {
			m.shell.Spawn(old)
			writtenLater(m)
			m.refuses(request(model.Resume, first), model.CodeInconclusive)
		},
		"unless it has written one": func(m *machine) {
			m.claude(second).Exec(old)
			writtenLater(m)
			m.plan(request(model.Resume, first))
		},
		"or has died": func(m *machine) {
			m.dead(second)
			writtenLater(m)
			m.plan(request(model.Resume, first))
		},
		"a later version would have written one": func(m *machine) {
			m.shell.Spawn(spec{Argv: []string{"/usr/bin/claude", "--session-id", second}})
			writtenLater(m)
			m.plan(request(model.Resume, first))
		},
	})
}
