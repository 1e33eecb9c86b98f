package tree

import (
	"cmp"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/world"
	"agentwall/proc"
)

// innermostMark picks among the marks of nested agents the one that started a process. A mark that leads to
// no session could be the inner one, so the chosen owner must explain it by having it too.
func (g *grower) innermostMark(p, daemon *world.Process) (best origin, ok bool) {
	var origins []origin
	var unexplained []world.Mark
	for _, mark := range p.Marks {
		if daemon != nil && !daemon.Is(mark.Agent.Name()) {
			continue
		}
		if from, found := g.followMark(mark, p); found && (daemon == nil || from.owner == daemon.Identity || from.owner.IsZero()) {
			origins = append(origins, from)
		} else {
			unexplained = append(unexplained, mark)
		}
	}
	// The innermost owner is the youngest, which cannot be told if a start is unknown.
	startUnknown := slices.ContainsFunc(origins, func(from origin) bool { return from.owner.Start == 0 })
	if len(origins) == 0 || len(origins) > 1 && startUnknown {
		return best, false
	}
	best = slices.MaxFunc(origins, func(a, b origin) int { return cmp.Compare(a.owner.Start, b.owner.Start) })
	owner := g.Find(best.owner)
	return best, !slices.ContainsFunc(unexplained, func(mark world.Mark) bool { return owner == nil || !owner.Carries(mark) })
}

// followMark finds the session that one mark on a process leads to.
func (g *grower) followMark(mark world.Mark, p *world.Process) (origin, bool) {
	if mark.PID == 0 {
		return g.followSessionID(mark, p)
	}
	dead, hasDead := g.deadOwnerOf(mark, p)
	switch holder := g.Get(mark.PID); {
	case g.Presence(mark.PID) == proc.Hidden:
		return origin{}, false
	case holder != nil && !holder.Zombie && holder.Start <= p.Start:
		// The owner decides, and not the id: after /clear, its servers keep the old one.
		if s := g.markedSessionOf(holder, mark); s != nil {
			// But if a dead owner had this very pid and id, the number may have been reused.
			contested := hasDead && dead.conversation.SessionID == mark.SessionID && dead.sessionID != s.ID
			return originIn(s, holder.Identity), !contested
		}
		return dead, hasDead && !holder.Is(mark.Agent.Name())
	case hasDead:
		return dead, true
	}
	return unknownOwnerOf(mark, p), true
}

// markedSessionOf is the session of an owner that a mark names, or else any that it has of the mark's agent.
func (g *grower) markedSessionOf(owner *world.Process, mark world.Mark) *Session {
	for _, s := range g.ByOwner[owner.Identity] {
		if s.Agent() == mark.Agent.Name() && mark.SessionID != "" && s.Conversation.SessionID == mark.SessionID {
			return s
		}
	}
	return g.ConversationOf(owner.Identity, mark.Agent.Name())
}

// deadOwnerOf finds the session whose claim, or else whose record, names a mark's pid and whose owner is gone.
func (g *grower) deadOwnerOf(mark world.Mark, p *world.Process) (origin, bool) {
	hasID := func(from origin) bool { return from.conversation.SessionID == mark.SessionID }
	for _, find := range []func(world.Mark) []origin{g.deadOwnersByClaim, g.deadOwnersByRecord} {
		// Another id fits only an owner that is known to have been there first, as after /clear.
		fitting := slices.DeleteFunc(find(mark), func(from origin) bool {
			return from.owner.Start > p.Start || !hasID(from) && from.owner.Start == 0
		})
		if slices.ContainsFunc(fitting, hasID) {
			fitting = slices.DeleteFunc(fitting, func(from origin) bool { return !hasID(from) })
		}
		if len(fitting) > 0 {
			return slices.MaxFunc(fitting, func(a, b origin) int {
				return cmp.Or(cmp.Compare(a.owner.Start, b.owner.Start), cmp.Compare(a.sessionID, b.sessionID))
			}), true
		}
	}
	return origin{}, false
}

func (g *grower) deadOwnersByClaim(mark world.Mark) (found []origin) {
	for i := range g.Claims {
		c := &g.Claims[i]
		if c.PID != mark.PID || c.Agent != mark.Agent.Name() || !c.Status.Gone() || !c.File.ModTime.After(g.Machine.BootTime) {
			continue
		}
		if s := g.ByID[ScopedID(model.RowID(c.Agent, c.Conversation.SessionID), c.Outside)]; s != nil {
			found = append(found, originIn(s, c.NamedIdentity()))
		}
	}
	return found
}

func (g *grower) deadOwnersByRecord(mark world.Mark) (found []origin) {
	for id, record := range g.records {
		for _, owner := range record.Owners {
			if owner.PID == mark.PID && record.Agent == mark.Agent.Name() && record.Boot == g.Machine.Boot && g.Find(owner) == nil {
				found = append(found, origin{sessionID: id, conversation: record.Conversation, owner: owner})
			}
		}
	}
	return found
}

// unknownOwnerOf is the session of a mark whose owner is gone, and left neither claim nor record.
func unknownOwnerOf(mark world.Mark, p *world.Process) origin {
	agent, env := mark.Agent.Name(), p.Program.Env
	id := model.RowID(agent, mark.SessionID)
	if mark.SessionID == "" {
		id = model.PIDRowID(agent, mark.PID)
	}
	from := origin{
		sessionID: ScopedID(id, !p.InScope), outside: !p.InScope, owner: proc.Identity{PID: mark.PID},
		conversation: locks.Conversation{Agent: agent, SessionID: mark.SessionID},
	}
	if env["HOME"] != "" {
		from.conversation.Root = mark.Agent.Root(env["HOME"], env)
	}
	return from
}

// followSessionID follows a mark that has no pid. The owner is not proven gone while an
// older process of that agent runs, which could have switched to another session.
func (g *grower) followSessionID(mark world.Mark, p *world.Process) (origin, bool) {
	if mark.SessionID == "" {
		return origin{}, false
	}
	from := unknownOwnerOf(mark, p)
	if s := g.ByID[from.sessionID]; s != nil {
		older := slices.DeleteFunc(slices.Clone(s.Owners), func(owner proc.Identity) bool { return owner.Start > p.Start })
		if len(older) > 0 {
			return originIn(s, older[0]), len(older) == 1
		}
		if slices.ContainsFunc(s.Claims, func(c locks.Claim) bool { return c.Status.Gone() }) {
			return from, true
		}
	}
	record := g.records[from.sessionID]
	ownerDied := record.Boot == g.Machine.Boot && len(record.Owners) == 1 && record.Owners[0].Start <= p.Start && g.Find(record.Owners[0]) == nil
	return from, !slices.ContainsFunc(g.AgentProcesses, func(other *world.Process) bool {
		couldHave := other.Is(mark.Agent.Name()) && other.Plays(agents.Runner) && other.Start <= p.Start && other.InScope == p.InScope
		// Once the owner on record has died, a neighbour in another terminal is not in doubt.
		_, elsewhere := compareTerminals(p, other)
		return couldHave && (!ownerDied || !elsewhere)
	})
}
