package ledger_test

import (
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
)

// run is an `agentwall run` whose command has started.
type run struct {
	command session
	began   time.Time
}

func (m *machine) beginRun() run {
	began := m.Now()
	return run{underRun(m.spawn("run")), began}
}

func underRun(s session) session {
	s.Conversation.RunName = "job"
	return s
}

func (m *machine) runEnded(r run, ending ledger.Ending, agents ...ledger.Session) ledger.RunEnded {
	return ledger.RunEnded{
		Own: r.command.Session, Agents: agents, Began: r.began, Ended: m.Now(), Exit: ending.Exit, CutShort: ending.Detail,
		Event: model.Event{Time: model.At(m.Now()), Kind: model.EventAction, Message: "the run ended"},
	}
}

var timedOut = ledger.Ending{Exit: quietly.Exit, Detail: "timed out"}

func TestARunClosesItsOwnRow(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a death is left for a watcher to log": func(m *machine) {
			m.write(m.runEnded(m.beginRun(), killed))
			m.settleAfter(time.Minute)
			m.expectEvents("action", "down: run is down")
		},
		"a passing command is forgotten": func(m *machine) {
			r := m.beginRun()
			m.see(r.command)
			m.write(m.runEnded(r, quietly))
			m.expect(!m.remembers("run"), "the row is gone")
		},
		"a named one is kept": func(m *machine) {
			news := m.runEnded(m.beginRun(), quietly)
			news.KeepsRow = true
			m.write(news)
			m.settleAfter(time.Minute)
			m.expectFate("run", model.Ended)
			m.expectEvents("action")
		},
		"and so is a pinned one that we stopped": func(m *machine) {
			r := m.beginRun()
			m.write(ledger.Pinned{Session: r.command.Session}, ledger.StopBegan{Session: r.command.Session, Owner: r.command.owner.Identity})
			m.write(m.runEnded(r, killed))
			m.expectFate("run", model.Ended)
		},
		"what a watcher has logged stays, unless that was too early": func(m *machine) {
			for _, logged := range []ledger.Ending{killed, livedOn} {
				r := m.beginRun()
				m.see(r.command)
				m.write(m.exited(r.command, logged))
				m.settleAfter(time.Minute)
				m.write(m.runEnded(r, timedOut))
				m.expect((m.record("run").Ending.Cause == ledger.CutShort) == (logged.Cause == ledger.OwnerLivedOn), "only a real end is final")
			}
		},
	})
}

func TestARunClosesOnlyTheAgentsThatEndedWithIt(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"the command is an agent that nobody saw": func(m *machine) {
			for range 2 {
				r := m.beginRun()
				m.write(m.runEnded(r, killed, underRun(ownedBy(r.command.owner, "a")).Session))
				m.expectFate("a", model.Down)
				m.expect(m.record("a").OwnedBy(r.command.Owners...) && !m.remembers("run"), "the agent's row stands for the run")
				m.Advance(time.Minute)
			}
		},
		"the command is an agent that ended long ago, by a clock that was set back": func(m *machine) {
			r := m.beginRun()
			m.StepClock(-time.Hour)
			agent := underRun(ownedBy(r.command.owner, "a"))
			m.see(agent)
			m.end(agent, quietly)
			m.Advance(time.Minute)
			m.write(m.runEnded(r, timedOut))
			m.expectFate("a", model.Down)
		},
		"agents under a script that is cut short": func(m *machine) {
			m.see(underRun(m.spawn("of an earlier run")))
			m.Reboot()
			m.Advance(time.Minute)
			r, agents := m.beginRun(), map[string]session{}
			for _, id := range []string{"an earlier step", "seen to end", "unseen", "still running", "left"} {
				agents[id] = underRun(m.spawn(id))
				m.see(agents[id])
			}
			delete(m.live, "left")
			m.see(ownedBy(agents["left"].owner, "of no run"))
			m.end(agents["an earlier step"], quietly)
			m.Advance(time.Minute)
			m.end(agents["seen to end"], quietly)
			agents["unseen"].owner.Exit(0)
			agents["left"].owner.Exit(0)
			m.write(m.runEnded(r, timedOut, agents["still running"].Session))
			for id, want := range map[string]model.State{
				"seen to end": model.Down, "unseen": model.Down, "an earlier step": model.Ended,
				"of an earlier run": "", "of no run": "", "still running": "", "left": "",
			} {
				m.expectFate(id, want)
			}
			m.expect(m.record("seen to end").Ending.Exit != nil, "the status that was seen is kept")
		},
		"an agent under a script that ends well is left to a watcher": func(m *machine) {
			r, agent := m.beginRun(), underRun(m.spawn("a"))
			m.see(agent)
			agent.owner.Exit(0)
			m.write(m.runEnded(r, quietly))
			m.expectFate("a", "")
		},
	})
}
