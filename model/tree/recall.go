package tree

import (
	"maps"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
)

// recall notes that a running process came from a recorded session, unless more is known of it already.
func (g *grower) recall(id proc.Identity, sessionID string, record ledger.Record) {
	if _, known := g.earlier[id]; !known && g.Find(id) != nil {
		g.earlier[id] = origin{sessionID: sessionID, conversation: record.Conversation, owner: record.Owners[0]}
	}
}

// recallChildren takes from the ledger the processes that another agentwall saw under an owner.
func (g *grower) recallChildren() {
	for _, id := range slices.Sorted(maps.Keys(g.records)) {
		record := g.records[id]
		// A daemon's servers are no one thread's until the daemon, and so every thread, has gone.
		if record.Boot != g.Machine.Boot || len(record.Owners) != 1 || record.Shared && g.Find(record.Owners[0]) != nil {
			continue
		}
		for _, child := range record.Children {
			g.recall(child, id, record)
		}
	}
}

// recallSurvivors takes from the ledger the processes that a watcher saw outlive an owner.
func (g *grower) recallSurvivors() {
	for id, record := range g.records {
		if record.Ending == nil || record.Boot != g.Machine.Boot || len(record.Owners) == 0 {
			continue
		}
		for _, m := range record.Ending.Survivors {
			g.recall(m.Identity, id, record)
		}
	}
}

// placeByTerminal finds an origin for the processes whose one mark says only which agent started them.
func (g *grower) placeByTerminal() {
	for _, p := range g.Marked {
		_, known := g.earlier[p.Identity]
		if known || len(p.Marks) > 1 || p.Marks[0].Mark != (agents.Mark{}) || !p.InScope || p.Nested {
			continue
		}
		if from, ok := g.originByTerminal(p, p.Marks[0].Agent.Name()); ok {
			g.earlier[p.Identity] = from
		}
	}
}

// originByTerminal gives a process to a session if it came from that session's terminal while the session
// ran there. It is a leftover if no running process of that agent could have started it.
func (g *grower) originByTerminal(p *world.Process, agent string) (origin, bool) {
	starters := slices.DeleteFunc(slices.Clone(g.AgentProcesses), func(other *world.Process) bool {
		_, differs := compareTerminals(p, other)
		return !other.Is(agent) || other.Start > p.Start || differs || g.Wrapped(other, agent) || other.Recognition.LeavesNoMark
	})
	if len(starters) == 0 {
		return origin{
			sessionID: model.RowID(agent, "leftovers"), conversation: locks.Conversation{Agent: agent}, why: "started by a " + agent + " that has gone",
		}, true
	}
	same, _ := compareTerminals(p, starters[0])
	s := g.ConversationOf(starters[0].Identity, agent)
	if len(starters) > 1 || !same || s == nil {
		return origin{}, false
	}
	from := originIn(s, starters[0].Identity)
	from.why = "carries its agent's mark, from its terminal"
	return from, true
}

// compareTerminals compares what two environments say of their terminal. If they say nothing, neither result holds.
func compareTerminals(a, b *world.Process) (same, differs bool) {
	for _, name := range slices.Concat(world.TerminalVariables, []string{"TMUX", "STY"}) {
		x, y := a.Program.Env[name], b.Program.Env[name]
		same = same || x != "" && x == y && slices.Contains(world.TerminalVariables, name)
		differs = differs || x != "" && y != "" && x != y
	}
	return same && !differs, differs
}
