package scan

import (
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// running is a run's claim with the row that shows it.
type running struct {
	claim locks.Claim
	row   *Row
}

// groupRuns gives each run a row: its agent's if it has exactly one, and otherwise its own.
func (p *pass) groupRuns(claims []judged) {
	for _, c := range claims {
		id := sessionRowID(c.Agent, c.Conversation.SessionID)
		hosts := p.hostsOf(c.Claim)
		switch command := p.table.Find(c.Owner); {
		case len(hosts) == 1:
			// The run's lock says nothing of the agent's work, and is no second owner.
			c.Role, hosts[0].Conversation.RunName = model.Guard, c.Conversation.RunName
			hosts[0].Claims, p.runs = append(hosts[0].Claims, c.Claim), append(p.runs, running{c.Claim, hosts[0]})
			p.conclude(hosts[0])
			delete(p.rows, id)
		case len(hosts) == 0 && command != nil && p.factsOf(command).plays(agents.Runner) && p.now.Sub(command.Started) < starting:
			delete(p.rows, id) // the agent's row is about to appear
		default:
			row := p.row(id, c.Conversation, false)
			p.attach(row, c.Claim)
			p.conclude(row)
			p.runs = append(p.runs, running{c.Claim, row})
		}
	}
}

// hostsOf finds the conversations that a run's command is, or started, or was when it died.
func (p *pass) hostsOf(c locks.Claim) []*Row {
	if command := p.table.Find(c.Owner); command != nil {
		return p.agentsUnder(command)
	}
	var hosts []*Row
	for id, row := range p.rows {
		if !c.Status.Gone() || row.Lock || row.Agent == agents.RunAgent || !row.Status.Gone() {
			continue
		}
		record := p.ledger[id]
		if record != nil && record.RunName == c.Conversation.RunName && !record.Seen.Before(c.File.ModTime) && !record.Left ||
			slices.ContainsFunc(row.Claims, func(own locks.Claim) bool { return own.PID == c.PID && own.Start == c.Start }) {
			hosts = append(hosts, row)
		}
	}
	return hosts
}

func (p *pass) agentsUnder(e *proc.Entry) []*Row {
	rows := slices.DeleteFunc(slices.Clone(p.owned[e.Identity]), func(row *Row) bool {
		return row.Lock || row.Shared || row.Agent == agents.RunAgent
	})
	if len(rows) > 0 || p.serves(e) != "" {
		return rows
	}
	for _, child := range p.childrenOf(e) {
		rows = append(rows, p.agentsUnder(child)...)
	}
	return rows
}

// growRuns gives each run's row what has detached from its command.
func (g *growth) growRuns() {
	for _, r := range g.runs {
		lock, ok := agents.ReadRunLock(r.claim.File.Path)
		if !ok || r.row.Status == model.Inconclusive || lock.Boot != g.view.Machine.Boot {
			continue
		}
		from := origin{row: r.row.ID, conversation: r.row.Conversation, outside: r.row.Outside, of: lock.Identity}
		if len(r.row.Owners) > 0 {
			from.of = r.row.Owners[0]
		}
		for _, e := range g.strays(lock.Guardian, lock.Guardian) {
			if _, taken := g.taken[e.Identity]; !taken && e.Identity != lock.Identity && !g.handedDown(e, lock.Guardian) {
				g.adopt(e, from, "detached from its run")
			}
		}
	}
}

// strays are the tops of a run's tree, oldest first: the children of the
// process that adopts its orphans, and the orphans elsewhere that carry its mark.
func (g *growth) strays(guardian, adopter proc.Identity) []*proc.Entry {
	var tops []*proc.Entry
	mark := guardian.String()
	for _, e := range g.table.Entries() {
		parent := g.table.Parent(e)
		switch {
		case e.Zombie || e.Identity == guardian:
		case parent != nil && parent.Identity == adopter:
			tops = append(tops, e)
		case e.Program.Env[agents.RunVariable] != mark || parent != nil && parent.Program.Env[agents.RunVariable] == mark:
		case g.standingOf(e).ours && !g.standingOf(e).nested:
			// A multiplexer that ran before can be handed the mark, for a window of its own.
			if daemon, fenced := g.above(e); daemon == nil && !fenced {
				tops = append(tops, e)
			}
		}
	}
	slices.SortFunc(tops, byAge)
	return tops
}

// handedDown reports an orphan of a multiplexer or an editor that the run started, which is spared with it.
func (g *growth) handedDown(e *proc.Entry, guardian proc.Identity) bool {
	return slices.ContainsFunc(g.fences, func(fence *proc.Entry) bool {
		return fence.Program.Env[agents.RunVariable] == guardian.String() && fence.Start <= e.Start && g.factsOf(fence).boundary != "" &&
			slices.ContainsFunc(agents.Hosted, func(name string) bool {
				return e.Program.Env[name] != "" && e.Program.Env[name] != fence.Program.Env[name]
			})
	})
}

// RunTree is a run's tree and its boundaries, as of the last scan. It is a stop's tree,
// but for taking in the command whatever that is, and the agents that it started.
func (s *Scanner) RunTree(command, guardian, adopter proc.Identity) (members, spared []model.Member) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.last.newGrowth()
	var walk func(e *proc.Entry, inAgent bool)
	walk = func(e *proc.Entry, inAgent bool) {
		if _, taken := g.taken[e.Identity]; taken {
			return
		}
		g.taken[e.Identity] = origin{}
		if e.Identity != command && (g.serves(e) != "" || g.ours[e.Identity] || inAgent && g.boundary(e) != "") {
			g.fences, spared = append(g.fences, e), append(spared, g.member(e, g.boundary(e)))
			return
		}
		m := g.member(e, "under run")
		m.Owner = e.Identity == command
		members = append(members, m)
		inAgent = inAgent || slices.ContainsFunc(g.owned[e.Identity], isConversation)
		for _, child := range g.childrenOf(e) {
			walk(child, inAgent)
		}
	}
	if e := s.table.Find(command); e != nil {
		walk(e, false)
	}
	for _, e := range g.strays(guardian, adopter) {
		// What carries an agent's mark was started by an agent, and not by the command.
		if !g.handedDown(e, guardian) {
			walk(e, g.startedByAgent(e, adopter))
		}
	}
	return members, spared
}

// startedByAgent reports an agent's mark that the run itself did not inherit.
func (g *growth) startedByAgent(e *proc.Entry, adopter proc.Identity) bool {
	above := g.table.Find(adopter)
	return above != nil && slices.ContainsFunc(g.factsOf(e).marks, func(mark stamp) bool { return !g.factsOf(above).carries(mark) })
}
