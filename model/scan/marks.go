package scan

import (
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

// cameThroughFence reports a process that has the session's mark only because
// a multiplexer or editor, started by that session, handed it down.
func (g *growth) cameThroughFence(e *proc.Entry) bool {
	return slices.ContainsFunc(g.fences, func(fence *proc.Entry) bool {
		sameMark := slices.ContainsFunc(g.factsOf(fence).marks, g.factsOf(e).carries)
		return sameMark && fence.Start <= e.Start && slices.ContainsFunc(agents.Hosted, func(name string) bool {
			return e.Program.Env[name] != fence.Program.Env[name]
		})
	})
}

// innermost picks among the marks of nested agents. A mark that leads nowhere
// could be the inner one, so it must be explained by the chosen owner having it too.
func (g *growth) innermost(e, daemon *proc.Entry) (best origin, ok bool) {
	var origins []origin
	var unexplained []stamp
	for _, mark := range g.factsOf(e).marks {
		if daemon != nil && !g.factsOf(daemon).is(mark.agent.Name()) {
			continue
		}
		if from, resolved := g.resolve(mark, e); resolved && (daemon == nil || from.of == daemon.Identity || from.of.IsZero()) {
			origins = append(origins, from)
		} else {
			unexplained = append(unexplained, mark)
		}
	}
	if len(origins) == 0 {
		return best, false
	}
	for _, from := range origins {
		if len(origins) > 1 && from.of.Start == 0 {
			return best, false
		}
		if !ok || from.of.Start > best.of.Start {
			best, ok = from, true
		}
	}
	owner := g.table.Find(best.of)
	return best, !slices.ContainsFunc(unexplained, func(mark stamp) bool { return owner == nil || !g.factsOf(owner).carries(mark) })
}

// resolve follows one mark to its session.
func (g *growth) resolve(mark stamp, e *proc.Entry) (origin, bool) {
	agent := mark.agent.Name()
	if mark.PID == 0 {
		return g.resolveByID(mark, e)
	}
	dead, hasDead := g.deadOwner(mark, e)
	holder, presence := g.table.Lookup(mark.PID)
	switch {
	case presence == proc.Hidden:
		return origin{}, false
	case holder != nil && !holder.Zombie && holder.Start <= e.Start:
		// The owner decides, not the id: after /clear, its servers keep the old one.
		if row := g.ownedBy(holder, mark); row != nil {
			return originIn(row, holder.Identity), !hasDead || dead.conversation.SessionID != mark.SessionID || row.ID == dead.row
		}
		return dead, hasDead && !g.factsOf(holder).is(agent)
	case hasDead:
		return dead, true
	}
	return g.unknownOwner(mark, e), true
}

func (g *growth) ownedBy(owner *proc.Entry, mark stamp) *Row {
	for _, row := range g.owned[owner.Identity] {
		if row.Agent == mark.agent.Name() && mark.SessionID != "" && row.Conversation.SessionID == mark.SessionID {
			return row
		}
	}
	return g.conversationOf(owner.Identity, mark.agent.Name())
}

func originIn(row *Row, owner proc.Identity) origin {
	return origin{row: row.ID, conversation: row.Conversation, outside: row.Outside, of: owner}
}

// deadOwner finds the session whose claim or record names the mark's pid, and whose owner is gone.
func (g *growth) deadOwner(mark stamp, e *proc.Entry) (from origin, ok bool) {
	consider := func(row *Row, owner proc.Identity) {
		exact := row.Conversation.SessionID == mark.SessionID
		// Another id fits only an owner that is known to have been there first, as after /clear.
		if owner.Start > e.Start || !exact && (owner.Start == 0 || ok && from.conversation.SessionID == mark.SessionID) {
			return
		}
		if !ok || exact && from.conversation.SessionID != mark.SessionID || owner.Start > from.of.Start {
			from, ok = originIn(row, owner), true
		}
	}
	for _, c := range g.claims {
		if c.PID == mark.PID && c.Agent == mark.agent.Name() && c.Status.Gone() && c.Conversation.SessionID != "" && c.File.ModTime.After(g.view.Machine.BootTime) {
			owner := proc.Identity{PID: c.PID}
			if c.Start.Kind == locks.StartTicks || c.Start.Kind == locks.StartMicros {
				owner.Start = c.Start.Value
			}
			consider(g.sessionRow(sessionRowID(c.Agent, c.Conversation.SessionID), c.Conversation, c.outside), owner)
		}
	}
	if ok {
		return from, true
	}
	for id, record := range g.ledger {
		for _, owner := range record.Owners {
			if owner.PID == mark.PID && record.Agent == mark.agent.Name() && record.Boot == g.view.Machine.Boot && g.table.Find(owner) == nil {
				g.rows[id].Conversation.Fill(locks.Conversation{SessionID: record.SessionID})
				consider(g.rows[id], owner)
			}
		}
	}
	return from, ok
}

// unknownOwner is the session of a mark whose owner is gone and left no claim.
func (g *growth) unknownOwner(mark stamp, e *proc.Entry) origin {
	agent, env := mark.agent.Name(), e.Program.Env
	from := origin{row: sessionRowID(agent, mark.SessionID), of: proc.Identity{PID: mark.PID}, outside: !g.standingOf(e).inScope}
	if mark.SessionID == "" {
		from.row = pidRowID(agent, mark.PID)
	}
	if from.outside {
		from.row += outsideSuffix
	}
	from.conversation = locks.Conversation{Agent: agent, SessionID: mark.SessionID}
	if env["HOME"] != "" {
		from.conversation.Root = mark.agent.Root(env["HOME"], env)
	}
	return from
}

// resolveByID follows a mark that has no pid. It cannot prove its owner gone
// while an older process of that agent runs that could have changed its session.
func (g *growth) resolveByID(mark stamp, e *proc.Entry) (origin, bool) {
	if mark.SessionID == "" {
		return origin{}, false
	}
	from := g.unknownOwner(mark, e)
	row := g.rows[from.row]
	if row != nil {
		older := slices.DeleteFunc(slices.Clone(row.Owners), func(owner proc.Identity) bool { return owner.Start > e.Start })
		if len(older) > 0 {
			return originIn(row, older[0]), len(older) == 1
		}
		if slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return c.IsFile() && c.Status.Gone() }) {
			return from, true
		}
	}
	return from, !slices.ContainsFunc(g.sighted, func(other *proc.Entry) bool {
		f := g.factsOf(other)
		return f.is(mark.agent.Name()) && f.plays(agents.Runner) && other.Start <= e.Start && g.standingOf(other).inScope == g.standingOf(e).inScope
	})
}
