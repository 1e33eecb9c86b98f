// Package tree decides which processes belong to which session. It does no I/O.
//
// A session's tree is its owner and the owner's descendants, down to the boundaries: processes that serve more than this
// session, which are spared with all under them. A process that has left the owner's descendants is attributed to the
// session if it was seen there before, carries the session's mark, or shares the kernel session of one of its tools.
package tree

import (
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/world"
	"agentwall/proc"
)

// SharedDaemon is why a daemon that runs many sessions is a boundary.
const SharedDaemon = "a shared daemon"

// outsideSuffix keeps a session outside the scope apart from one inside with the same id.
const outsideSuffix = " (outside)"

// ScopedID is the id of a session's row, inside the scope or outside it.
func ScopedID(id string, outside bool) string {
	if outside {
		return id + outsideSuffix
	}
	return id
}

// Session is a group of claims, before it has a tree or a state.
type Session struct {
	ID           string
	Conversation locks.Conversation
	Status       model.Status
	Claims       []locks.Claim
	// Owners are the living owners that can be seen, so the world has each of them.
	Owners []proc.Identity
	// Lock marks a lock that belongs to no conversation, and Role is what its owner is.
	Lock bool
	Role model.Role
	// Shared says that the owner is a daemon, and Outside that the session lies outside the scope.
	Shared, Outside bool
	// Runs are the locks of the `agentwall run`s that this session shows.
	Runs []agents.RunLock
}

// Agent is the name of the session's agent.
func (s *Session) Agent() string { return s.Conversation.Agent }

// IsConversation tells an agent's session from a lock and from a plain command under `run`.
func (s *Session) IsConversation() bool { return !s.Lock && s.Agent() != agents.RunAgent }

// Sessions are all the sessions of a world.
type Sessions struct {
	*world.World
	ByID map[string]*Session
	// ByOwner lists the sessions of each living owner.
	ByOwner map[proc.Identity][]*Session
}

// ConversationOf is a session of this agent that a process owns, or nil.
func (all *Sessions) ConversationOf(owner proc.Identity, agent string) *Session {
	for _, s := range all.ByOwner[owner] {
		if s.Agent() == agent && !s.Lock {
			return s
		}
	}
	return nil
}

// OwnsConversation reports that a process is the owner of any agent's session.
func (all *Sessions) OwnsConversation(p *world.Process) bool {
	return slices.ContainsFunc(all.ByOwner[p.Identity], (*Session).IsConversation)
}

// Wrapped reports a direct child of the same agent: a relaunch, or a fork that has not yet become a tool.
func (all *Sessions) Wrapped(p *world.Process, agent string) bool {
	parent := all.Parent(p)
	return parent != nil && parent.Is(agent) && !parent.Plays(agents.Helper)
}

// ServesMany says what a process is if more than one session depends on it, or "".
func (all *Sessions) ServesMany(p *world.Process) string {
	for _, s := range all.ByOwner[p.Identity] {
		switch {
		case s.Role == model.Editor:
			return string(agents.TextEditor)
		case s.Role == model.Daemon || s.Shared:
			return SharedDaemon
		}
	}
	if p.Plays(agents.Server) {
		return SharedDaemon
	}
	return string(p.Boundary)
}

// Boundary says why a tree ends at a process, or "".
func (all *Sessions) Boundary(p *world.Process) string {
	switch why := all.ServesMany(p); {
	case why != "":
		return why
	case slices.ContainsFunc(all.ByOwner[p.Identity], func(s *Session) bool { return s.Role == "" }):
		return "the owner of another session"
	case p.PID == all.Self:
		return "agentwall itself"
	}
	return ""
}

// RunsUs reports agentwall itself, and the processes that it runs under.
func (all *Sessions) RunsUs(p *world.Process) bool {
	self := all.Get(all.Self)
	return self != nil && (p == self || slices.Contains(all.Ancestors(self), p))
}

// ConversationsUnder finds the agents' sessions that a process owns, or else the nearest ones below it.
func (all *Sessions) ConversationsUnder(root *world.Process) (found []*Session) {
	all.Walk(root, func(p, _ *world.Process) bool {
		before := len(found)
		for _, s := range all.ByOwner[p.Identity] {
			if s.IsConversation() && !s.Shared {
				found = append(found, s)
			}
		}
		return len(found) == before && all.ServesMany(p) == ""
	})
	return found
}

// above looks for a boundary among a process's ancestors, other than a service manager that merely adopted it.
// A daemon is returned instead, since it may run a session's tools. Spared are known to be boundaries.
func (all *Sessions) above(p *world.Process, spared []*world.Process) (daemon *world.Process, underBoundary bool) {
	for _, ancestor := range all.Ancestors(p) {
		switch {
		case ancestor.Plays(agents.Server):
			return ancestor, false
		case slices.Contains(spared, ancestor):
			return nil, true
		case ancestor.PID == 1 || ancestor.Boundary == agents.ServiceManager:
			return nil, false
		case all.Boundary(ancestor) != "":
			return nil, true
		}
	}
	return nil, false
}
