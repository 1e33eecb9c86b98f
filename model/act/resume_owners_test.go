package act

import (
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestARowThatCannotBeResumedSaysWhatToDoInstead(t *testing.T) {
	stale, live := model.Claim{Status: model.Stale}, model.Claim{Status: model.Live}
	for hint, row := range map[string]model.Session{
		"name its session id":           {},
		"it is `agentwall resume abcd`": {LikelySessionID: "abcd"},
		"stops this one first":          {SessionID: "a", Claims: []model.Claim{stale, live}},
		"wait for it":                   {SessionID: "a", Claims: []model.Claim{{Status: model.Live, Kind: model.LaunchClaim}}},
		"start the container again":     {SessionID: "a", Container: "box", Status: model.Stale, Claims: []model.Claim{stale}},
		"stop it, and then resume":      {SessionID: "a", Container: "box", Status: model.Live, Claims: []model.Claim{live}},
	} {
		if objection := AvailableWith(resume(), row); objection == nil || !strings.Contains(objection.Hint, hint) {
			t.Errorf("got %#v, want the hint %q", objection, hint)
		}
	}
}

func TestOnlyALivingClaimOfTheSameAgentOwnsAConversation(t *testing.T) {
	t.Parallel()
	p, row := newFixture(t).plannerWithDeadRow()
	for what, c := range map[string]struct {
		agent          string
		status         model.Status
		outside, owned bool
	}{
		"a living one outside the home":  {"claude", model.Live, true, true},
		"a dead one outside the home":    {"claude", model.Stale, true, false},
		"another agent with the same id": {"qwen", model.Live, false, false},
	} {
		p.view.Hidden = []Row{{
			Session: model.Session{Agent: c.agent, SessionID: row.SessionID}, Outside: c.outside,
			Claims: []locks.Claim{{Verdict: locks.Verdict{Status: c.status}}},
		}}
		if err := p.vacate(row, p.Agents.Named(row.Agent), &locks.Reader{}); (err != nil) != c.owned {
			t.Errorf("%s: %v", what, err)
		}
	}
}

func TestAResumeRetiresOnlyDeadClaimsOfItsAgent(t *testing.T) {
	t.Parallel()
	p, row := newFixture(t).plannerWithDeadRow()
	living, ofRun := row.Claims[0], row.Claims[0]
	living.Status, ofRun.Agent = model.Live, agents.RunAgent
	living.File.Path, ofRun.File.Path = living.File.Path+".living", ofRun.File.Path+".run"
	row.Claims = append(row.Claims, living, ofRun)
	if p.retireDeadClaims(row); len(p.Steps) != 1 || len(p.reaping.reaps) != 1 {
		t.Errorf("the plan has %+v", p.Steps)
	}
}

func TestASessionThatIsLostOrTakenDuringTheStopKeepsItsFiles(t *testing.T) {
	t.Parallel()
	p, row := newFixture(t).plannerWithDeadRow()
	if err := p.recheckOwners("claude:" + proctest.UUID()); model.CodeOf(err) != model.CodeNotFound {
		t.Errorf("for a session that has vanished, got %v", err)
	}
	p.view.Hidden = []Row{{Session: model.Session{Agent: row.Agent, SessionID: row.SessionID}, Outside: true, Claims: []locks.Claim{{}}}}
	p.view.Hidden[0].Claims[0].Status = model.Live
	if err := p.recheckOwners(row.ID); model.CodeOf(err) != model.CodeLive || len(p.reaping.reaps) > 0 {
		t.Errorf("for one with a new owner, got %v and the steps %+v", err, p.Steps)
	}
}

// silentAgent writes no claims, and last wrote to every conversation at one time.
type silentAgent struct {
	agents.Agent
	written time.Time
}

func (silentAgent) Traits() agents.Traits { return agents.Traits{} }

func (a silentAgent) Describe(locks.Conversation, agents.Look) (summary locks.Summary) {
	summary.Activity.LastWrite = a.written
	return summary
}

func TestANeighbourThatCouldHaveSwitchedToAConversationBlocksItsResume(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	p, row := f.plannerWithDeadRow()
	agent := silentAgent{written: time.Now().Add(time.Hour)}
	seen := []proc.Identity{dead(0)}
	endedAt := func(since time.Duration) *ledger.Ending {
		return &ledger.Ending{Time: model.At(agent.written.Add(since))}
	}
	for what, c := range map[string]struct {
		record  ledger.Record
		change  func(neighbour *Row)
		refused bool
	}{
		"its own owner was never seen":          {refused: true},
		"its own owner was seen, but not to go": {record: ledger.Record{Owners: seen}},
		"its own owner had switched away":       {record: ledger.Record{Owners: seen, Switched: true}, refused: true},
		"its own owner went after the writing":  {record: ledger.Record{Owners: seen, Ending: endedAt(time.Minute)}},
		"its own owner went before the writing": {record: ledger.Record{Owners: seen, Ending: endedAt(-time.Minute)}, refused: true},
		"the neighbour is dead":                 {change: func(neighbour *Row) { neighbour.Owners = nil }},
		"the neighbour is a lock":               {change: func(neighbour *Row) { neighbour.Lock = true }},
		// The claims of such a row refuse the resume, with a better reason.
		"the neighbour is known to have it": {change: func(neighbour *Row) { neighbour.SessionID = row.SessionID }},
	} {
		neighbour := Row{Session: model.Session{SessionID: "other"}, Owners: []proc.Identity{f.Bystander.Identity}, Conversation: row.Conversation}
		if c.change != nil {
			c.change(&neighbour)
		}
		p.view.Records = ledger.Records{row.ID: c.record}
		if err := p.checkNotOpenIn(neighbour, row, agent, &locks.Reader{}); (err != nil) != c.refused {
			t.Errorf("%s: %v", what, err)
		}
	}
}

// plannerWithDeadRow is a planner that has planned nothing yet, with the row of a killed session.
func (f *fixture) plannerWithDeadRow() (*resumePlanner, Row) {
	f.DeadClaude(proctest.UUID(), "billing", dead(0))
	d := f.draw(resume())
	return newResumePlanner(d), d.view.Rows[0]
}
