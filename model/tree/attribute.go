package tree

import (
	"cmp"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/world"
)

// attribute finds the processes that a session started and that are no longer
// under its owner. Where two sessions could have started one, it goes to neither.
func (g *grower) attribute() {
	g.recallSurvivors()
	candidates := slices.Clone(g.Marked)
	for id, from := range g.earlier {
		if p := g.Find(id); p != nil {
			candidates = append(candidates, p)
		} else if g.mayHaveLeftAChild(id, from) {
			g.Origins[id] = from
		}
	}
	// Sort oldest first, so that a spared tmux is seen before the processes it started.
	slices.SortFunc(candidates, world.OldestFirst)
	for _, p := range slices.Compact(candidates) {
		if g.placed(p) {
			continue
		}
		if from, ok := g.trace(p); ok {
			g.adopt(p, from, from.why)
		}
	}
	g.addKernelSessions(g.sessionOf)
}

// trace finds a process's session: by having seen the process there, or else by the agents' marks on it.
func (g *grower) trace(p *world.Process) (from origin, ok bool) {
	daemon, underBoundary := g.above(p, g.spared)
	if underBoundary {
		return from, false
	}
	if from, seen := g.earlier[p.Identity]; seen {
		return g.traceSeen(from)
	}
	if !p.Ours || p.Nested || g.markedThroughBoundary(p) {
		return from, false
	}
	from, ok = g.innermostMark(p, daemon)
	from.why = "carries its mark"
	return from, ok && (from.outside || p.InScope)
}

func (g *grower) traceSeen(from origin) (origin, bool) {
	owned := g.ByOwner[from.owner]
	// After /clear, the owner lives on in another session and takes its processes along.
	if now := g.ConversationOf(from.owner, from.conversation.Agent); now != nil && !now.Shared && !slices.Contains(owned, g.ByID[from.sessionID]) {
		from.sessionID, from.outside = now.ID, now.Outside
	}
	from.why = cmp.Or(from.why, "seen under it")
	// An owner that runs on and has only lost its claim is no leftover of itself, and nor are its children.
	owner := g.Find(from.owner)
	return from, owner == nil || len(owned) > 0 || owner.Plays(agents.Server)
}

// adopt puts a traced process into its session's tree, or spares it if it is a boundary.
func (g *grower) adopt(p *world.Process, from origin, why string) {
	boundary := g.Boundary(p)
	if g.RunsUs(p) {
		boundary = "agentwall, or a process that it runs under"
	}
	switch s := g.known(from.sessionID); {
	case boundary == "":
		g.add(g.sessionOf(from), p, from, why)
	case s == nil || slices.Contains(s.Owners, p.Identity):
		g.spared = append(g.spared, p)
	default:
		g.spare(s, p, boundary)
	}
}

func (g *grower) known(id string) *Session { return cmp.Or(g.ByID[id], g.OnlyLeftovers[id]) }

// sessionOf is the session that an origin names. One that left no claim and no record is made here.
func (g *grower) sessionOf(from origin) *Session {
	if g.known(from.sessionID) == nil {
		g.OnlyLeftovers[from.sessionID] = &Session{
			ID: from.sessionID, Conversation: from.conversation, Status: model.Stale, Outside: from.outside,
			Lock: from.conversation.Agent == locks.PlainAgent,
		}
	}
	return g.known(from.sessionID)
}

// startedByHost reports that a multiplexer or an editor may have started a process: the process is no older,
// and has its own value of a variable that such programs set.
func startedByHost(host, p *world.Process) bool {
	return host.Start <= p.Start && slices.ContainsFunc(agents.Hosted, func(name string) bool { return p.Program.Env[name] != host.Program.Env[name] })
}

// markedThroughBoundary reports a process that has a session's mark only because
// a multiplexer or an editor, started by that session, handed it down.
func (g *grower) markedThroughBoundary(p *world.Process) bool {
	return slices.ContainsFunc(g.spared, func(host *world.Process) bool {
		return slices.ContainsFunc(host.Marks, p.Carries) && startedByHost(host, p)
	})
}
