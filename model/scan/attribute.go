package scan

import (
	"cmp"
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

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

func (g *growth) rowOf(from origin) *Row {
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
