package scan

import (
	"cmp"
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// sessionMemory is how long a kernel session stays a tree's after its last known
// member. It is short, because the number is free again once the session is empty.
const sessionMemory = time.Second

// attribute finds the processes that a session started and that are no longer
// under its owner. Where two sessions could have, it gives them to neither.
func (g *growth) attribute() {
	candidates := slices.Clone(g.marked)
	for id, from := range g.lineage {
		if e := g.table.Find(id); e != nil {
			candidates = append(candidates, e)
		} else if g.leftSession(id, from) {
			g.taken[id] = from
		}
	}
	for id, record := range g.ledger {
		if record.Ending != nil && record.Boot == g.view.Machine.Boot {
			candidates = append(candidates, g.recallSurvivors(id, record)...)
		}
	}
	// Parents come before their children, and a fence before what came through it.
	slices.SortFunc(candidates, byAge)
	for _, e := range slices.Compact(candidates) {
		if _, taken := g.taken[e.Identity]; taken {
			continue
		}
		if from, why, ok := g.trace(e); ok {
			g.adopt(e, from, why)
		}
	}
	g.claimSessions(g.rowOf)
}

// leftSession reports a member that has just ended, and whose kernel session may
// hold a child that it forked as it went. A newer process with that number voids it.
func (g *growth) leftSession(id model.Identity, from origin) bool {
	if !from.led || from.session <= 1 || g.now.Sub(from.seen) > sessionMemory {
		return false
	}
	leader, presence := g.table.Lookup(from.session)
	return presence == model.Absent || leader != nil && leader.Start <= id.Start
}

// recallSurvivors brings what a watcher saw at a death into this scanner's memory.
func (g *growth) recallSurvivors(id string, record *model.Record) []*proc.Entry {
	var survivors []*proc.Entry
	for _, m := range record.Ending.Survivors {
		e := g.table.Find(m.Identity)
		if _, known := g.lineage[m.Identity]; e == nil || known || len(record.Owners) == 0 {
			continue
		}
		g.lineage[m.Identity] = origin{row: id, conversation: record.Conversation, of: record.Owners[0]}
		survivors = append(survivors, e)
	}
	return survivors
}

func (g *growth) adopt(e *proc.Entry, from origin, why string) {
	fence := g.boundary(e)
	if g.ours[e.Identity] {
		fence = "agentwall, or a process that it runs under"
	}
	if fence == "" {
		g.walk(g.rowOf(from), e, from, why)
	} else if row := g.rows[from.row]; row == nil || slices.Contains(row.Owners, e.Identity) {
		g.fences = append(g.fences, e)
	} else {
		g.spare(row, e, fence)
	}
}

func (g *growth) rowOf(from origin) *model.Session {
	if row := g.rows[from.row]; row != nil {
		return row
	}
	row := g.row(from.row, from.conversation, from.outside)
	row.Lock = from.conversation.Agent == agents.Plain{}.Name()
	g.conclude(row)
	return row
}

// trace finds a process's session: by having seen it there, or else by the agents' marks on it.
func (g *growth) trace(e *proc.Entry) (from origin, why string, ok bool) {
	daemon, fenced := g.above(e)
	if fenced {
		return from, "", false
	}
	if from, ok = g.lineage[e.Identity]; ok {
		// After /clear its owner lives on in another row.
		if row := g.conversationOf(from.of, from.conversation.Agent); row != nil && !row.Shared && !slices.Contains(g.owned[from.of], g.rows[from.row]) {
			from.row, from.outside = row.ID, row.Outside
		}
		// A process that only lost its own claim is no leftover of itself, and nor is a live process's child.
		if owner := g.table.Find(from.of); owner == nil || len(g.owned[from.of]) > 0 || g.factsOf(owner).plays(agents.Server) {
			return from, cmp.Or(from.why, "seen under it"), true
		}
		return from, "", false
	}
	if st := g.standingOf(e); !st.ours || st.nested || g.cameThroughFence(e) {
		return from, "", false
	}
	from, ok = g.innermost(e, daemon)
	return from, "carries its mark", ok && (from.outside || g.standingOf(e).inScope)
}

// above looks for a boundary among a process's ancestors. A service manager
// that merely adopted it is none, and a daemon is returned: it may run the session's tools.
func (g *growth) above(e *proc.Entry) (daemon *proc.Entry, fenced bool) {
	for _, ancestor := range g.table.Ancestors(e) {
		f := g.factsOf(ancestor)
		switch {
		case slices.Contains(g.fences, ancestor) && !f.plays(agents.Server):
			return nil, true
		case f.plays(agents.Server):
			return ancestor, false
		case ancestor.PID == 1 || f.boundary == agents.ServiceManager:
			return nil, false
		case g.boundary(ancestor) != "":
			return nil, true
		}
	}
	return nil, false
}

// cameThroughFence reports a process that has the session's mark only because
// a multiplexer or editor, started by that session, handed it down.
func (g *growth) cameThroughFence(e *proc.Entry) bool {
	return slices.ContainsFunc(g.fences, func(fence *proc.Entry) bool {
		sameMark := slices.ContainsFunc(g.factsOf(fence).marks, func(m stamp) bool {
			return slices.ContainsFunc(g.factsOf(e).marks, func(own stamp) bool { return own.Mark == m.Mark })
		})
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
	return best, !slices.ContainsFunc(unexplained, func(mark stamp) bool {
		return owner == nil || !slices.ContainsFunc(g.factsOf(owner).marks, func(own stamp) bool { return own.Mark == mark.Mark })
	})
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
	case presence == model.Hidden:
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

func (g *growth) ownedBy(owner *proc.Entry, mark stamp) *model.Session {
	for _, row := range g.owned[owner.Identity] {
		if row.Agent == mark.agent.Name() && mark.SessionID != "" && row.Conversation.SessionID == mark.SessionID {
			return row
		}
	}
	return g.conversationOf(owner.Identity, mark.agent.Name())
}

func originIn(row *model.Session, owner model.Identity) origin {
	return origin{row: row.ID, conversation: row.Conversation, outside: row.Outside, of: owner}
}

// deadOwner finds the session whose claim or record names the mark's pid, and whose owner is gone.
func (g *growth) deadOwner(mark stamp, e *proc.Entry) (from origin, ok bool) {
	consider := func(row *model.Session, owner model.Identity) {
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
			owner := model.Identity{PID: c.PID}
			if c.Start.Kind == model.StartTicks || c.Start.Kind == model.StartMicros {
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
				g.rows[id].Conversation.Fill(model.Conversation{SessionID: record.SessionID})
				consider(g.rows[id], owner)
			}
		}
	}
	return from, ok
}

// unknownOwner is the session of a mark whose owner is gone and left no claim.
func (g *growth) unknownOwner(mark stamp, e *proc.Entry) origin {
	agent, env := mark.agent.Name(), e.Program.Env
	from := origin{row: sessionRowID(agent, mark.SessionID), of: model.Identity{PID: mark.PID}, outside: !g.standingOf(e).inScope}
	if mark.SessionID == "" {
		from.row = pidRowID(agent, mark.PID)
	}
	if from.outside {
		from.row += outsideSuffix
	}
	from.conversation = model.Conversation{Agent: agent, SessionID: mark.SessionID}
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
		older := slices.DeleteFunc(slices.Clone(row.Owners), func(owner model.Identity) bool { return owner.Start > e.Start })
		if len(older) > 0 {
			return originIn(row, older[0]), len(older) == 1
		}
		if slices.ContainsFunc(row.Claims, func(c model.Claim) bool { return c.IsFile() && c.Status.Gone() }) {
			return from, true
		}
	}
	return from, !slices.ContainsFunc(g.sighted, func(other *proc.Entry) bool {
		f := g.factsOf(other)
		return f.is(mark.agent.Name()) && f.plays(agents.Runner) && other.Start <= e.Start && g.standingOf(other).inScope == g.standingOf(e).inScope
	})
}

// claimSessions adds what detached from a member but is still in a kernel
// session that was made inside the tree. Such a session can only be inherited.
func (g *growth) claimSessions(rowOf func(origin) *model.Session) {
	led := map[int]origin{}
	for id, from := range g.taken {
		if e := g.table.Find(id); e != nil && e.Session > 1 && (from.led || g.lineage[id].led && g.lineage[id].of == from.of) {
			led[e.Session] = from
		} else if _, known := led[from.session]; e == nil && from.led && !known {
			led[from.session] = from
		}
	}
	var strays []*proc.Entry
	for _, e := range g.table.Entries() {
		if _, ok := led[e.Session]; ok && !e.Zombie {
			strays = append(strays, e)
		}
	}
	slices.SortFunc(strays, byAge)
	for _, e := range strays {
		_, taken := g.taken[e.Identity]
		if taken || g.ours[e.Identity] || g.boundary(e) != "" {
			continue
		}
		// A spared process in the same session could have started it just as well.
		ambiguous := slices.ContainsFunc(strays, func(other *proc.Entry) bool {
			return other.Session == e.Session && other.Start <= e.Start && g.boundary(other) != ""
		})
		if _, fenced := g.above(e); !fenced && !ambiguous {
			from := led[e.Session]
			from.led = true
			g.walk(rowOf(from), e, from, "shares a tool's terminal session")
		}
	}
}
