package scan

import (
	"slices"
	"strings"

	"agentwall/locks/agents"
	"agentwall/model/world"
	"agentwall/proc"
)

// abandoned finds the servers that an agent started with no variable of its own, and that it no longer listens to.
// Its folder in PATH alone proves little, since a browser or an editor that it opened has that too.
func (r *processReader) abandoned() (found []world.Abandoned) {
	r.describeChanged()
	for _, agent := range r.agents {
		folder := agent.Traits().PathFolder
		if folder == "" {
			continue
		}
		for pid := range r.withPathFolder {
			p := r.described[pid]
			if !hasInPath(p, folder) || !looksLikeServer(p) {
				continue
			}
			if parent := r.described[p.PPID]; parent != nil && parent.IsParentOf(&p.Process) && (parent.Agent != nil || hasInPath(parent, folder)) {
				continue
			}
			if why, e := r.kernel.Orphaned(pid), r.table.Find(p.Identity); e != nil && why != "" && why != proc.TerminalGone {
				r.withOwnership(e)
				found = append(found, world.Abandoned{Identity: p.Identity, Agent: agent.Name()})
			}
		}
	}
	return found
}

func hasInPath(p *world.Process, folder string) bool {
	return strings.Contains(p.Program.Env["PATH"], folder)
}

// looksLikeServer reports a process with an environment that was scrubbed of its terminal, and that has not made itself a daemon.
func looksLikeServer(p *world.Process) bool {
	isSet := func(name string) bool { return p.Program.Env[name] != "" }
	fromTerminal := slices.ContainsFunc(world.TerminalVariables, isSet) || slices.ContainsFunc(agents.Hosted, isSet)
	return !fromTerminal && !p.Zombie && p.Session != p.PID && len(p.Marks) == 0 && !p.Plays(agents.Server) && !p.Plays(agents.Runner)
}
