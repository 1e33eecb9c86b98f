package tree

import (
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/world"
	"agentwall/proc"
)

// growRuns gives a session that runs under `agentwall run` what has detached from the run's command.
func (g *grower) growRuns(s *Session) {
	for _, run := range s.Runs {
		if s.Status == model.Inconclusive || run.Boot != g.Machine.Boot {
			continue
		}
		from := originIn(s, run.Identity)
		if len(s.Owners) > 0 {
			from.owner = s.Owners[0]
		}
		for _, p := range g.detachedFromRun(run.Guardian, run.Guardian) {
			if !g.placed(p) && p.Identity != run.Identity && !g.markedThroughRunsBoundary(p, run.Guardian) {
				g.adopt(p, from, "detached from its run")
			}
		}
	}
}

// OfRun is all that a run must end. It differs from a stop's tree by taking in the command whatever
// that is, and the agents that the command started. The adopter is the process that the run's orphans go to.
func (f *Forest) OfRun(command, guardian, adopter proc.Identity) Tree {
	g := newGrower(f.Sessions, nil)
	var tree Tree
	add := func(root *world.Process, startedByAgent bool) {
		underAgent := map[*world.Process]bool{nil: startedByAgent}
		g.Walk(root, func(p, parent *world.Process) bool {
			if g.placed(p) {
				return false
			}
			g.Origins[p.Identity] = origin{}
			isBoundary := g.ServesMany(p) != "" || g.RunsUs(p) || underAgent[parent] && g.Boundary(p) != ""
			if isBoundary && p.Identity != command {
				g.spared, tree.Spared = append(g.spared, p), append(tree.Spared, p.Member(g.Boundary(p)))
				return false
			}
			m := p.Member("under run")
			m.Owner = p.Identity == command
			tree.Members, underAgent[p] = append(tree.Members, m), underAgent[parent] || g.OwnsConversation(p)
			return true
		})
	}
	if p := f.Find(command); p != nil {
		add(p, false)
	}
	for _, p := range g.detachedFromRun(guardian, adopter) {
		// A mark that the run itself did not inherit shows that an agent started the process, and not the command.
		run := f.Find(adopter)
		startedByAgent := run != nil && slices.ContainsFunc(p.Marks, func(mark world.Mark) bool { return !run.Carries(mark) })
		if !g.markedThroughRunsBoundary(p, guardian) {
			add(p, startedByAgent)
		}
	}
	return tree
}

// detachedFromRun lists the tops of a run's tree, oldest first: the children of the
// process that adopts its orphans, and the orphans elsewhere that carry its mark.
func (g *grower) detachedFromRun(guardian, adopter proc.Identity) (tops []*world.Process) {
	mark := guardian.String()
	hasMark := func(p *world.Process) bool { return p != nil && p.Program.Env[agents.RunVariable] == mark }
	for p := range g.All() {
		switch parent := g.Parent(p); {
		case p.Zombie || p.Identity == guardian:
		case parent != nil && parent.Identity == adopter:
			tops = append(tops, p)
		case hasMark(p) && !hasMark(parent) && p.Ours && !p.Nested:
			// A multiplexer that ran before can be handed the mark, for a window of its own.
			if daemon, underBoundary := g.above(p, g.spared); daemon == nil && !underBoundary {
				tops = append(tops, p)
			}
		}
	}
	slices.SortFunc(tops, world.OldestFirst)
	return tops
}

// markedThroughRunsBoundary reports an orphan of a multiplexer or an editor that the run started, which is spared with it.
func (g *grower) markedThroughRunsBoundary(p *world.Process, guardian proc.Identity) bool {
	hosted := slices.ContainsFunc(agents.Hosted, func(name string) bool { return p.Program.Env[name] != "" })
	return hosted && slices.ContainsFunc(g.spared, func(host *world.Process) bool {
		return host.Program.Env[agents.RunVariable] == guardian.String() && host.Boundary != "" && startedByHost(host, p)
	})
}
