package scan

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"agentwall/locks/agents"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// facts are what a process's program says, worked out once for each exec.
type facts struct {
	revision int
	// agent is set if the process is recognised.
	agent    agents.Agent
	sighting agents.Sighting
	marks    []stamp
	boundary agents.Boundary
	standing *standing
}

// stamp is one agent's mark on a process.
type stamp struct {
	agent agents.Agent
	agents.Mark
}

// standing is whose a process is. It costs more reads, so it is asked for only where it matters.
type standing struct {
	uid int
	// ours is the caller's own process, and in scope one with the right home as well.
	ours, inScope bool
	// nested is in another pid namespace, where the pids in its environment mean something else.
	nested bool
}

func (p *pass) readProcesses() {
	if p.query.Depth == Tick {
		p.problem("", p.table.Tick(p.tracked))
		p.ticked = p.tracked
	} else {
		p.problem("", p.table.Scan(p.query.Depth == Fresh))
	}
	p.tracked = map[int]bool{}
	if p.facts == nil || p.query.Depth == Fresh {
		p.facts = map[proc.Identity]*facts{}
	}
	maps.DeleteFunc(p.facts, func(id proc.Identity, _ *facts) bool { return p.table.Find(id) == nil })
	for _, e := range p.table.Entries() {
		// Nearly every process has neither arguments nor variables that an agent would know.
		if e.Zombie || len(e.Program.Argv) == 0 && !e.Marked {
			continue
		}
		f := p.factsOf(e)
		if f.agent != nil {
			p.sighted, p.tracked[e.PID] = append(p.sighted, e), true
			p.view.Running[f.agent.Name()]++
			p.view.Users = append(p.view.Users, p.standingOf(e).uid)
		}
		if len(f.marks) > 0 {
			p.marked, p.tracked[e.PID] = append(p.marked, e), true
		}
	}
	slices.SortFunc(p.sighted, byAge)
}

func byAge(a, b *proc.Entry) int { return cmp.Or(cmp.Compare(a.Start, b.Start), a.PID-b.PID) }

func (s *Scanner) factsOf(e *proc.Entry) *facts {
	if f := s.facts[e.Identity]; f != nil && f.revision == e.Revision {
		return f
	}
	f := &facts{revision: e.Revision, boundary: agents.BoundaryOf(e.Comm, e.Program)}
	for _, agent := range s.agents {
		if f.agent == nil && len(e.Program.Argv) > 0 {
			if sighting, ok := agent.Recognise(e.Program); ok {
				f.agent, f.sighting = agent, sighting
			}
		}
		if len(e.Program.Env) > 0 {
			if mark, ok := agent.Mark(e.Program.Env); ok {
				f.marks = append(f.marks, stamp{agent, mark})
			}
		}
	}
	s.facts[e.Identity] = f
	return f
}

func (s *Scanner) standingOf(e *proc.Entry) standing {
	f := s.factsOf(e)
	if f.standing == nil {
		uid, known := proc.UID(e.PID)
		if !known {
			// It has just gone, and must leave the table, or it would pass for a stranger's.
			s.table.Lookup(e.PID)
		}
		namespace := proc.Namespace(e.PID)
		st := standing{uid: uid, ours: known && uid == s.scope.UID, nested: namespace != 0 && namespace != proc.ThisMachine().Namespace}
		st.inScope = st.ours && s.scope.admits(e.Program.Env)
		f.standing = &st
	}
	return *f.standing
}

// is reports that a process is recognised as this agent, in any part.
func (f *facts) is(agent string) bool { return f.agent != nil && f.agent.Name() == agent }

func (f *facts) plays(part agents.Part) bool { return f.agent != nil && f.sighting.Part == part }

// nameOf never includes arguments, which can hold credentials.
func (s *Scanner) nameOf(e *proc.Entry) string {
	name := e.Comm
	switch f := s.factsOf(e); {
	case f.agent != nil:
		name = f.agent.Name()
	case e.Program.Script != "":
		name = e.Program.Base() + " " + filepath.Base(e.Program.Script)
	}
	return safetext.Summary(name)
}

func (f *facts) carries(mark stamp) bool {
	return slices.ContainsFunc(f.marks, func(own stamp) bool { return own.Mark == mark.Mark })
}
