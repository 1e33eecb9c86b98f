package rows

import (
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/tree"
)

// attachRun shows an `agentwall run` in its agent's session if it has exactly one, and otherwise in a session of its own.
func (g grouping) attachRun(c locks.Claim) {
	id, command := model.RowID(c.Agent, c.Conversation.SessionID), g.Find(c.Owner)
	var s *tree.Session
	switch hosts := g.agentsOfRun(c); {
	case len(hosts) == 1:
		// The run's lock says nothing of the agent's work, and is no second owner.
		s, c.Role = hosts[0], model.Guard
		s.Claims, s.Conversation.RunName = append(s.Claims, c), c.Conversation.RunName
		// One run can be inside another, and either can have the fence.
		s.Conversation.Fenced = s.Conversation.Fenced || c.Conversation.Fenced
		delete(g.ByID, id)
	case len(hosts) == 0 && command != nil && command.Plays(agents.Runner) && g.Time.Sub(command.Started) < startingTime:
		delete(g.ByID, id) // the agent's session is about to appear
		return
	default:
		s = g.session(id, c.Conversation, false)
		g.attach(s, c)
	}
	takeBestStatus(s)
	if lock, readable := g.Runs[c.File.Path]; readable {
		s.Runs = append(s.Runs, lock)
	}
}

// agentsOfRun finds the conversations that a run's command is, or started, or was when it died.
func (g grouping) agentsOfRun(run locks.Claim) (found []*tree.Session) {
	if command := g.Find(run.Owner); command != nil {
		return g.ConversationsUnder(command)
	}
	for id, s := range g.ByID {
		if !run.Status.Gone() || !s.IsConversation() || !s.Status.Gone() {
			continue
		}
		r, known := g.records[id]
		seenUnderRun := known && r.RunName == run.Conversation.RunName && !r.Seen.Before(run.File.ModTime) && !r.Switched
		if seenUnderRun || slices.ContainsFunc(s.Claims, func(c locks.Claim) bool { return c.PID == run.PID && c.Start == run.Start }) {
			found = append(found, s)
		}
	}
	return found
}
