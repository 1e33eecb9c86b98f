package scan

import (
	"maps"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// terminalVariables tell one terminal from another, and are inherited by all that runs in it.
var terminalVariables = []string{"TMUX_PANE", "WINDOW", "ZELLIJ_PANE_ID", "SSH_TTY", "TERM_SESSION_ID", "KITTY_WINDOW_ID", "WEZTERM_PANE", "GNOME_TERMINAL_SCREEN"}

// recall adds to the lineage the processes whose marks name no session: those
// that an earlier agentwall saw under an owner, and those whose terminal tells.
func (p *pass) recall() {
	if p.lineage == nil {
		p.lineage = map[proc.Identity]origin{}
	}
	for _, id := range slices.Sorted(maps.Keys(p.ledger)) {
		// A daemon's servers are no one thread's until the daemon, and so every thread, has gone.
		record := p.ledger[id]
		if record.Boot != p.view.Machine.Boot || len(record.Owners) != 1 || record.Shared && p.table.Find(record.Owners[0]) != nil {
			continue
		}
		for _, child := range record.Children {
			if _, known := p.lineage[child]; !known && p.table.Find(child) != nil {
				p.lineage[child] = origin{row: id, conversation: record.Conversation, of: record.Owners[0]}
			}
		}
	}
	for _, e := range p.marked {
		marks := p.factsOf(e).marks
		if _, known := p.lineage[e.Identity]; known || len(marks) > 1 || marks[0].Mark != (agents.Mark{}) {
			continue
		}
		if st := p.standingOf(e); st.inScope && !st.nested {
			if from, ok := p.byTerminal(e, marks[0].agent.Name()); ok {
				p.lineage[e.Identity] = from
			}
		}
	}
}

// byTerminal places a process that says only which agent started it. It is a
// session's if it came from that session's terminal while the session ran there,
// and a leftover if no running process of that agent could have started it.
func (p *pass) byTerminal(e *proc.Entry, agent string) (origin, bool) {
	var could []*proc.Entry
	for _, other := range p.sighted {
		if _, differs := sameTerminal(e, other); p.factsOf(other).is(agent) && other.Start <= e.Start && !differs && !p.wrapped(other, agent) {
			could = append(could, other)
		}
	}
	if len(could) == 0 {
		return origin{row: agent + ":leftovers", conversation: locks.Conversation{Agent: agent}, why: "started by a " + agent + " that has gone"}, true
	}
	same, _ := sameTerminal(e, could[0])
	row := p.conversationOf(could[0].Identity, agent)
	if len(could) > 1 || !same || row == nil {
		return origin{}, false
	}
	from := originIn(row, could[0].Identity)
	from.why = "carries its agent's mark, from its terminal"
	return from, true
}

// sameTerminal compares what two environments say of their terminal. If they say nothing, neither holds.
func sameTerminal(a, b *proc.Entry) (same, differs bool) {
	for _, name := range slices.Concat(terminalVariables, []string{"TMUX", "STY"}) {
		x, y := a.Program.Env[name], b.Program.Env[name]
		same = same || x != "" && x == y && slices.Contains(terminalVariables, name)
		differs = differs || x != "" && y != "" && x != y
	}
	return same && !differs, differs
}

// unmarked are the members of a row that could not be traced from their environment once their owner has gone.
func (p *pass) unmarked(row Row) []proc.Identity {
	const most = 64
	var ids []proc.Identity
	members := row.Processes
	for _, daemon := range p.owned[row.Owners[0]] {
		if row.Shared && daemon.Role == model.Daemon {
			members = daemon.Processes
		}
	}
	for _, m := range members {
		e := p.table.Find(m.Identity)
		if e == nil || m.Owner || m.Leftover || len(ids) == most {
			continue
		}
		// A watcher remembers by itself, and need not write for every passing command.
		if p.life.watching && p.now.Sub(e.Started) < opening && !p.factsOf(e).is(row.Agent) {
			continue
		}
		if !slices.ContainsFunc(p.factsOf(e).marks, func(s stamp) bool { return s.Mark != agents.Mark{} }) {
			ids = append(ids, m.Identity)
		}
	}
	return ids
}

// namelessRowID keeps an agent's relaunched child in its launcher's row when the launcher dies first.
func (p *pass) namelessRowID(e *proc.Entry, agent string) string {
	for id, r := range p.ledger {
		inherits := slices.Contains(r.Children, e.Identity) && !slices.ContainsFunc(r.Owners, proc.Running) && p.rows[id] == nil
		if r.Agent == agent && r.SessionID == "" && r.Boot == p.view.Machine.Boot && (inherits || slices.Contains(r.Owners, e.Identity)) {
			return id
		}
	}
	return pidRowID(agent, e.PID)
}

// isHeir reports that a living owner is a child of an earlier one that has gone.
func isHeir(r *model.Record, owner proc.Identity, boot string) bool {
	if r == nil || r.Boot != boot {
		return false
	}
	return slices.Contains(r.Heirs, owner) || slices.Contains(r.Children, owner) && !slices.ContainsFunc(r.Owners, proc.Running)
}
