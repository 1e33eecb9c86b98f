package fence

import (
	"iter"
	"slices"

	"agentwall/proc"
)

// Objection is why a signal is refused. It is empty for one that may be sent.
type Objection string

// The objections.
const (
	Outside  Objection = "outside"
	TheAgent Objection = "agent"
	// Unidentified says that it cannot be told whom the signal would reach.
	Unidentified Objection = "unidentified"
)

// Role is what a process's program is to a coding agent.
type Role int

// The roles.
const (
	NoAgent Role = iota
	// AgentHelper is an agent's program that runs no conversation, such as its wrapper.
	AgentHelper
	// AgentProper runs conversations.
	AgentProper
)

// maxDepth bounds a walk up the tree, since reads at different times can make a loop.
const maxDepth = 4096

// table answers the rule's questions. Each answer costs a read, so the rule asks as few as it can.
type table interface {
	parent(p proc.Process) (proc.Process, bool)
	// marked reports that the process has inherited this fence's mark.
	marked(p proc.Process) bool
	role(p proc.Process) Role
	// gone reports that the process has ended since it was read.
	gone(p proc.Process) bool
}

// rule decides who may signal whom: the agent may signal anything, and its descendants the tree but not the agent.
type rule struct {
	table
	// command is the process that was started inside the fence.
	command proc.Identity
}

// judge finds the first of a signal's targets that it must not reach. A zero target is one that cannot be identified.
func (r rule) judge(sender proc.Process, targets iter.Seq[proc.Process]) (proc.Process, Objection) {
	for target := range targets {
		objection := r.objection(sender, target)
		// A process that exits while we look at it loses its mark and its parent.
		if objection == "" || objection != Unidentified && r.gone(target) {
			continue
		}
		if r.isAgent(sender) {
			break
		}
		return target, objection
	}
	return proc.Process{}, ""
}

func (r rule) objection(sender, target proc.Process) Objection {
	switch {
	case target.IsZero():
		return Unidentified
	// A wrapper such as timeout must be able to end the agent that it started.
	case r.isAtOrUnder(target, sender.Identity):
		return ""
	case !r.inTree(target):
		return Outside
	case r.isAgent(target) || r.runsAgentOf(target, sender):
		return TheAgent
	}
	return ""
}

// lineage is a process, its parent, and so on.
func (r rule) lineage(p proc.Process) iter.Seq[proc.Process] {
	return func(yield func(proc.Process) bool) {
		for depth, found := 0, true; found && depth < maxDepth && yield(p); depth++ {
			p, found = r.parent(p)
		}
	}
}

func (r rule) isAtOrUnder(p proc.Process, top proc.Identity) bool {
	for above := range r.lineage(p) {
		if above.Identity == top {
			return true
		}
	}
	return false
}

// inTree goes by the mark, which stays with a daemon whoever adopts it. The ancestors speak for a process that has reset its limits.
func (r rule) inTree(p proc.Process) bool {
	for above := range r.lineage(p) {
		if above.Identity == r.command || r.marked(above) {
			return true
		}
	}
	return false
}

// isAgent is true of the command, of the first agent's program under it, and of the further processes that such a program
// consists of. Those share its kernel session, where a tool call gets one of its own.
func (r rule) isAgent(p proc.Process) bool {
	if p.Identity == r.command {
		return true
	}
	if r.role(p) == NoAgent {
		return false
	}
	pastOwnProcesses := false
	for above := range r.lineage(p) {
		if r.role(above) == NoAgent {
			pastOwnProcesses = true
		} else if pastOwnProcesses || above.Session != p.Session {
			return false
		}
		if above.Identity == r.command {
			return true
		}
	}
	return false
}

// runsAgentOf reports that the target is an agent above the sender, or above that agent: a shared daemon, an agent
// that a tool call started, or a wrapper whose end would be the agent's.
func (r rule) runsAgentOf(target, sender proc.Process) bool {
	line := slices.Collect(r.lineage(sender))
	at := slices.IndexFunc(line, func(p proc.Process) bool { return p.Identity == target.Identity })
	return at > 0 && slices.ContainsFunc(line[1:at+1], func(p proc.Process) bool { return r.role(p) == AgentProper })
}

// toolCall is the sender and its ancestors, up to the one that the agent started, or to the last in the tree.
func (r rule) toolCall(sender proc.Process) []proc.Process {
	var line []proc.Process
	for p := range r.lineage(sender) {
		if len(line) > 0 && (r.isAgent(p) || !r.inTree(p)) {
			break
		}
		line = append(line, p)
	}
	return line
}
