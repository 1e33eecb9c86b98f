package act_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
)

// ownWay is an agent whose way to stop a session is played by the test.
type ownWay struct {
	agents.Agent
	stopper func(daemon int) (*agents.Stopper, error)
}

func (a ownWay) Stopper(_ locks.Conversation, daemon int, _ string) (*agents.Stopper, error) {
	return a.stopper(daemon)
}

func (m *machine) stopsItsOwnWay(agent string, stopper func(daemon int) (*agents.Stopper, error)) {
	m.core.Agents = slices.Insert(slices.Clone(m.core.Agents), 0, agents.Agent(ownWay{m.core.Agents.Named(agent), stopper}))
}

// asksTheDaemon has an agent stop a session of a daemon by a request, as Codex does, and counts the requests.
func (m *machine) asksTheDaemon(agent string) (requests *int) {
	requests = new(0)
	m.stopsItsOwnWay(agent, func(daemon int) (*agents.Stopper, error) {
		if daemon == 0 {
			return nil, nil
		}
		return &agents.Stopper{What: "the daemon", OwnerStays: true, Request: func(context.Context) error {
			*requests++
			return nil
		}}, nil
	})
	return requests
}

// threadCommand is a command of the first session, as a thread of Codex.
var threadCommand = spec{Exe: "/usr/local/bin/sleep", Env: map[string]string{"CODEX_THREAD_ID": first}}

// expectStopWithinGrace wants a stop to be done before its grace has run out on the machine's clock.
func (m *machine) expectStopWithinGrace(id string) model.Result {
	m.t.Helper()
	const grace = 20 * time.Second
	began := m.Now()
	result := m.do(model.Request{Action: model.Stop, Targets: []string{id}, Grace: grace})
	if took := m.Now().Sub(began); took >= grace {
		m.t.Errorf("the stop waited for %s", took)
	}
	return result
}

func TestAnAgentsOwnWayToStop(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a thread's command ends with no wait for the daemon, which stays": func(m *machine) {
			m.asksTheDaemon("codex")
			command := m.daemon(first).Spawn(threadCommand)
			m.expectText(m.expectStopWithinGrace(first).Summary, "it stays open in its daemon")
			m.expectSignalled(command)
		},
		"a thread's command that survives is reported": func(m *machine) {
			m.asksTheDaemon("codex")
			m.unkillable = m.daemon(first).Spawn(threadCommand).PID
			m.expectText(m.apply(m.plan(request(model.Stop, first)), model.Failed).Summary, "1 process survived")
		},
		"the daemon is asked about each thread, even one with no process": func(m *machine) {
			requests := m.asksTheDaemon("codex")
			m.daemon(first, second)
			m.expectText(m.do(request(model.Stop, first, second)).Summary, "no process of its own")
			if m.expectSignalled(); *requests != 2 {
				m.t.Errorf("the daemon got %d requests", *requests)
			}
		},
		"a session that runs in no daemon gets a signal": func(m *machine) {
			requests := m.asksTheDaemon("claude")
			owner := m.claude(first)
			m.do(request(model.Stop, first))
			if m.expectSignalled(owner); *requests != 0 {
				m.t.Error("its owner was asked as if it were a daemon")
			}
		},
		"an owner that exits when it is asked gets none": func(m *machine) {
			owner := m.claude(first)
			m.stopsItsOwnWay("claude", func(int) (*agents.Stopper, error) {
				return &agents.Stopper{What: "its supervisor", Request: func(context.Context) error {
					owner.Exit(0)
					return nil
				}}, nil
			})
			steps := m.do(request(model.Stop, first)).Steps
			m.expectText(steps[len(steps)-1].Why, "ended by itself")
			m.expectSignalled()
		},
		"an obstacle to that way is no licence for a signal": func(m *machine) {
			m.claude(first)
			m.stopsItsOwnWay("claude", func(int) (*agents.Stopper, error) {
				return nil, &agents.Obstacle{Reason: "its supervisor cannot be found", Hint: "stop it in the agent"}
			})
			m.refuses(request(model.Stop, first), model.CodeUnsupported)
		},
	})
}
