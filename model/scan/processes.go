package scan

import (
	"maps"
	"slices"

	"agentwall/locks/agents"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/terminal"
)

// processReader keeps the process table, and what the agents make of each process.
type processReader struct {
	kernel proc.Kernel
	scope  Scope
	agents world.Agents
	table  *proc.Table
	// described has what the agents make of each process. Earlier worlds share these values, so each is replaced and never changed.
	described map[int]*world.Process
	// revisions has the revision of the program that each was described from, and hasOwnership those whose ownership was read.
	revisions    map[int]int
	hasOwnership map[int]bool
	// ofInterest are the pids that an agent recognises or that carry any agent's variable.
	ofInterest map[int]bool
	// pathFolders are those that agents put in their children's PATH, and withPathFolder the pids that have one there.
	pathFolders    []string
	withPathFolder map[int]bool

	// The rest is about the scan that is under way. Reread has the pids that it has read already, if it is a tick.
	reread     map[int]bool
	unreadable map[int]proc.Presence
	cwd        map[int]string
}

func newProcessReader(kernel proc.Kernel, scope Scope, known []agents.Agent) *processReader {
	r := &processReader{kernel: kernel, scope: scope, agents: known, table: proc.NewTable(kernel, Wanted(known))}
	for _, agent := range known {
		if folder := agent.Traits().PathFolder; folder != "" {
			r.pathFolders = append(r.pathFolders, folder)
		}
	}
	return r
}

// Wanted is the parts of a program that any agent needs.
func Wanted(known []agents.Agent) proc.Want {
	var marks []string
	var byVersion agents.Traits
	env, programs := map[string]bool{"HOME": true, "PATH": true, proc.PrivateTo: true}, map[string]bool{"ssh": true}
	for _, name := range slices.Concat(agents.Hosted, world.TerminalVariables, terminal.Variables) {
		env[name] = true
	}
	for _, agent := range known {
		traits := agent.Traits()
		for _, name := range slices.Concat(traits.Settings, traits.Marks) {
			env[name] = true
		}
		marks, byVersion.NamedByVersion = append(marks, traits.Marks...), byVersion.NamedByVersion || traits.NamedByVersion
		for _, name := range traits.Programs {
			programs[name] = true
		}
	}
	return proc.Want{Env: env, Marks: marks, Argv: func(base string) bool { return programs[base] || byVersion.NeedsArgs(base) }}
}

// refresh brings the table up to date.
func (r *processReader) refresh(depth Depth, tracked map[int]bool) error {
	r.reread, r.unreadable, r.cwd = nil, map[int]proc.Presence{}, map[int]string{}
	if r.described == nil || depth == Fresh {
		r.described, r.revisions, r.hasOwnership, r.ofInterest = map[int]*world.Process{}, map[int]int{}, map[int]bool{}, map[int]bool{}
		r.withPathFolder = map[int]bool{}
	}
	if depth == Tick {
		r.reread = maps.Clone(tracked)
		maps.DeleteFunc(r.reread, func(pid int, _ bool) bool { return r.table.Get(pid) == nil })
		return r.table.Tick(tracked)
	}
	return r.table.Scan(depth == Fresh)
}

// lookup reads one pid now.
func (r *processReader) lookup(pid int) (*proc.Entry, proc.Presence) {
	e, presence := r.table.Lookup(pid)
	if delete(r.unreadable, pid); e == nil && presence != proc.Absent {
		r.unreadable[pid] = presence
	}
	return e, presence
}

// describe is a process with what the agents make of it, which is worked out once for each exec.
func (r *processReader) describe(e *proc.Entry) *world.Process {
	p := r.described[e.PID]
	switch {
	case p == nil || p.Identity != e.Identity || r.revisions[e.PID] != e.Revision:
		r.forget(e.PID)
		p, r.revisions[e.PID] = r.recognise(e), e.Revision
		if p.Agent != nil || e.Marked {
			r.ofInterest[e.PID] = true
		}
		if slices.ContainsFunc(r.pathFolders, func(folder string) bool { return hasInPath(p, folder) }) {
			r.withPathFolder[e.PID] = true
		}
	case p.Process != e.Process:
		p = new(*p)
		p.Process = e.Process
	}
	r.described[e.PID] = p
	return p
}

func (r *processReader) forget(pid int) {
	delete(r.described, pid)
	delete(r.revisions, pid)
	delete(r.hasOwnership, pid)
	delete(r.ofInterest, pid)
	delete(r.withPathFolder, pid)
}

// describeChanged follows all that the table has read since the last call.
func (r *processReader) describeChanged() {
	for _, pid := range r.table.TakeChanged() {
		if e := r.table.Get(pid); e != nil {
			r.describe(e)
		} else {
			r.forget(pid)
		}
	}
}

// unrecognised is shared by the thousands of processes that are no agent's.
var unrecognised agents.Recognition

func (r *processReader) recognise(e *proc.Entry) *world.Process {
	p := &world.Process{Process: e.Process, Program: e.Program, Recognition: &unrecognised, Boundary: agents.BoundaryOf(e.Comm, e.Program)}
	// Nearly every process has neither arguments nor variables that an agent would know.
	if len(e.Program.Argv) == 0 && !e.Marked {
		return p
	}
	for _, agent := range r.agents {
		if p.Agent == nil && len(e.Program.Argv) > 0 {
			if recognition, ok := agent.Recognise(e.Program); ok {
				p.Agent, p.Recognition = agent, &recognition
			}
		}
		if mark, ok := agent.Mark(e.Program.Env); ok {
			p.Marks = append(p.Marks, world.Mark{Agent: agent, Mark: mark})
		}
	}
	return p
}

// withOwnership is describe with the further reads that tell whose a process is.
func (r *processReader) withOwnership(e *proc.Entry) *world.Process {
	p := r.describe(e)
	if r.hasOwnership[e.PID] {
		return p
	}
	p = new(*p)
	var known bool
	if p.Ownership, known = r.scope.OwnershipOf(r.kernel, p); !known {
		// The process has just gone. It must leave the table, or it would pass for a stranger's.
		r.lookup(e.PID)
	}
	if p.Nested {
		p.Container = r.containerOf(e)
	}
	r.described[e.PID], r.hasOwnership[e.PID] = p, true
	return p
}

// ofAgents lists, oldest first, the processes that an agent recognises, and those that carry an agent's mark.
func (r *processReader) ofAgents() (recognised, marked []*world.Process) {
	r.describeChanged()
	for pid := range r.ofInterest {
		p := r.withOwnership(r.table.Get(pid))
		if r.table.Find(p.Identity) == nil {
			continue
		}
		if p.Agent != nil {
			recognised = append(recognised, p)
		}
		if len(p.Marks) > 0 {
			marked = append(marked, p)
		}
	}
	slices.SortFunc(recognised, world.OldestFirst)
	slices.SortFunc(marked, world.OldestFirst)
	return recognised, marked
}

func (r *processReader) cwdOf(pid int) string {
	if _, known := r.cwd[pid]; !known {
		r.cwd[pid] = r.kernel.Cwd(pid)
	}
	return r.cwd[pid]
}

// confirm rereads the processes on whose life or death a session can turn, although no claim names them.
func (r *processReader) confirm(named []int, records ledger.Records, boot string) {
	pids := append([]int{r.kernel.Self()}, named...)
	for _, record := range records {
		if record.Boot != boot {
			continue
		}
		pids = append(pids, record.Launched.PID)
		for _, owner := range record.Owners {
			if record.AwaitsLog() {
				pids = append(pids, owner.PID)
			}
		}
	}
	_, marked := r.ofAgents()
	for _, p := range marked {
		for _, mark := range p.Marks {
			pids = append(pids, mark.PID)
		}
	}
	slices.Sort(pids)
	for _, pid := range slices.Compact(pids) {
		if pid > 0 && !r.reread[pid] {
			r.lookup(pid)
		}
		if e := r.table.Get(pid); e != nil {
			r.withOwnership(e)
		}
	}
}

// publish puts the table into a world as it now stands.
func (r *processReader) publish(w *world.World) {
	w.AgentProcesses, w.Marked = r.ofAgents()
	for _, p := range w.AgentProcesses {
		r.cwdOf(p.PID)
	}
	r.describeChanged()
	w.Processes, w.Cwd = world.NewProcesses(maps.Clone(r.described), r.unreadable), r.cwd
}
