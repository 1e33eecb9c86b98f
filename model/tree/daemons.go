package tree

import (
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/world"
)

// serverStartTime is how soon after a session's lock its servers start.
const serverStartTime = 30 * time.Second

// placeAbandoned gives an origin to each server whose agent has gone, though nobody saw it under that agent.
func (g *grower) placeAbandoned() {
	for _, server := range g.Abandoned {
		p := g.Find(server.Identity)
		if _, known := g.earlier[server.Identity]; known || p == nil || !p.InScope || p.Nested || g.starterOf(p, server.Agent) != nil {
			continue
		}
		from := origin{sessionID: model.RowID(server.Agent, "leftovers"), conversation: locks.Conversation{Agent: server.Agent}}
		if s := g.onlyDeadSessionAt(p.Started, server.Agent); s != nil {
			from = origin{sessionID: s.ID, conversation: s.Conversation}
		}
		from.why = "a server of a " + server.Agent + " that has gone"
		g.earlier[p.Identity] = from
	}
}

// starterOf is a running process of the agent that could have started a server, which shares its kernel session.
func (g *grower) starterOf(p *world.Process, agent string) *world.Process {
	for _, other := range g.AgentProcesses {
		if other.Identity != p.Identity && other.Is(agent) && other.Session == p.Session && other.Start <= p.Start {
			return other
		}
	}
	return nil
}

// onlyDeadSessionAt is the one session that took its lock just before a time, if its owner is gone.
func (g *grower) onlyDeadSessionAt(started time.Time, agent string) *Session {
	var fitting []*Session
	for _, s := range g.ByID {
		lockedThen := slices.ContainsFunc(s.Claims, func(c locks.Claim) bool {
			gap := started.Sub(c.File.ModTime)
			return c.IsFile() && gap > -2*time.Second && gap < serverStartTime
		})
		if lockedThen && s.Agent() == agent && !s.Lock && !s.Outside {
			fitting = append(fitting, s)
		}
	}
	if len(fitting) != 1 || !fitting[0].Status.Gone() {
		return nil
	}
	return fitting[0]
}

// addStrays lists with a running daemon what it started, and what is now neither under it nor any session's.
// Like the rest of a daemon's tree, none of these is a leftover while it runs.
func (g *grower) addStrays(s *Session, daemon *world.Process) {
	var strays []*world.Process
	for _, p := range g.Marked {
		namesDaemon := func(mark world.Mark) bool { return mark.PID == daemon.PID && daemon.Is(mark.Agent.Name()) }
		hasInnerMark := slices.ContainsFunc(p.Marks, func(mark world.Mark) bool { return !namesDaemon(mark) && !daemon.Carries(mark) })
		if slices.ContainsFunc(p.Marks, namesDaemon) && !hasInnerMark && daemon.Start <= p.Start && !startedByHost(daemon, p) {
			strays = append(strays, p)
		}
	}
	for _, server := range g.Abandoned {
		if p := g.Find(server.Identity); p != nil && p.Session == daemon.Session && daemon.Is(server.Agent) {
			strays = append(strays, p)
		}
	}
	tree := g.treeOf(s)
	for _, root := range strays {
		if _, underBoundary := g.above(root, g.spared); underBoundary || !root.InScope || root.Nested || !daemon.Plays(agents.Server) {
			continue
		}
		g.Walk(root, func(p, _ *world.Process) bool {
			listed := slices.ContainsFunc(tree.Members, func(m model.Member) bool { return m.Identity == p.Identity })
			if listed || g.placed(p) || g.Boundary(p) != "" || g.RunsUs(p) {
				return false
			}
			tree.Members = append(tree.Members, p.Member("started by it, and since detached"))
			return true
		})
	}
}
