package scan

import (
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// Subject is one process with all that could forbid a signal to it.
type Subject struct {
	proc.Process
	Presence proc.Presence
	Name     string
	User     string
	// Ours is the caller's own, and InScope also has the right home.
	Ours, InScope bool
	// Ancestor is agentwall itself, or a process that it runs under.
	Ancestor bool
	Boundary agents.Boundary
	// Agent says that its program is a coding agent.
	Agent bool
}

func isConversation(row *Row) bool { return !row.Lock && row.Agent != agents.RunAgent }

// Inspect reads one process now. It follows a scan.
func (s *Scanner) Inspect(pid int) Subject {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, presence := s.table.Lookup(pid)
	if e == nil {
		return Subject{Presence: presence}
	}
	f, st := s.factsOf(e), s.standingOf(e)
	subject := Subject{
		Process: e.Process, Presence: presence, Name: s.nameOf(e), User: s.userName(st.uid), Ours: st.ours, InScope: st.inScope,
		Ancestor: s.last.newGrowth().ours[e.Identity], Boundary: f.boundary, Agent: f.agent != nil || slices.ContainsFunc(s.last.owned[e.Identity], isConversation),
	}
	if slices.ContainsFunc(s.last.owned[e.Identity], func(row *Row) bool { return row.Role == model.Editor }) {
		subject.Boundary = agents.TextEditor
	}
	return subject
}
