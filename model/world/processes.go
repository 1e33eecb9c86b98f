package world

import (
	"iter"
	"maps"
	"slices"

	"agentwall/proc"
)

// Processes is the process table.
type Processes struct {
	byPID    map[int]*Process
	children map[int][]*Process
	// unreadable has the numbers that were looked up, and are in use by a thread or by a process that is hidden from us.
	unreadable map[int]proc.Presence
}

// NewProcesses indexes a table, which the caller must not change afterwards.
func NewProcesses(byPID map[int]*Process, unreadable map[int]proc.Presence) Processes {
	t := Processes{byPID: byPID, unreadable: unreadable, children: map[int][]*Process{}}
	for _, p := range byPID {
		if !p.Zombie && !p.Kernel {
			t.children[p.PPID] = append(t.children[p.PPID], p)
		}
	}
	return t
}

// All is every process, zombies included, in no order.
func (t Processes) All() iter.Seq[*Process] { return maps.Values(t.byPID) }

// Get is the process that has a number, or nil.
func (t Processes) Get(pid int) *Process { return t.byPID[pid] }

// Presence is what a number stands for.
func (t Processes) Presence(pid int) proc.Presence {
	if t.byPID[pid] != nil {
		return proc.Present
	}
	return t.unreadable[pid]
}

// Find is this very process if it runs, or nil.
func (t Processes) Find(id proc.Identity) *Process {
	if p := t.byPID[id.PID]; p != nil && p.Identity == id && !p.Zombie {
		return p
	}
	return nil
}

// AnyRunning reports that one of these processes runs. A hidden one counts, so that nobody is reported gone on a guess.
func (t Processes) AnyRunning(ids ...proc.Identity) bool {
	return slices.ContainsFunc(ids, func(id proc.Identity) bool { return t.Find(id) != nil || t.unreadable[id.PID] == proc.Hidden })
}

// Parent is a process's parent, or nil.
func (t Processes) Parent(p *Process) *Process {
	if parent := t.byPID[p.PPID]; parent != nil && parent.IsParentOf(&p.Process) {
		return parent
	}
	return nil
}

// Ancestors lists a process's parent, its parent, and so on.
func (t Processes) Ancestors(p *Process) (line []*Process) {
	// Two reads at different times can make a loop.
	for p = t.Parent(p); p != nil && len(line) <= len(t.byPID); p = t.Parent(p) {
		line = append(line, p)
	}
	return line
}

// Walk is the one tree walker. It visits a process and then each child's tree, oldest first, and goes below a
// process only if visit returns true. The root has no parent.
func (t Processes) Walk(root *Process, visit func(p, parent *Process) (descend bool)) {
	var walk func(p, parent *Process)
	walk = func(p, parent *Process) {
		if !visit(p, parent) {
			return
		}
		for _, child := range slices.SortedFunc(slices.Values(t.children[p.PID]), OldestFirst) {
			if child != root && p.IsParentOf(&child.Process) {
				walk(child, p)
			}
		}
	}
	walk(root, nil)
}
