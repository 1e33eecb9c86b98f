// Package bystander finds the processes around a stop that must not be signalled: those that others depend
// on, which are spared, and daemons that are tied to a session only by the time of their start, which are named.
package bystander

import (
	"fmt"
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/model/tree"
	"agentwall/model/world"
	"agentwall/proc"
)

// Finder reads the arguments and sockets of the processes in one scan's trees.
type Finder struct {
	Kernel proc.Kernel
	Scope  scan.Scope
	*tree.Forest
}

// Ending is a set of processes that a stop would end.
type Ending struct {
	// Members are in question. Doomed are ended in any case, and so keep no server running.
	Members []model.Member
	Doomed  []proc.Identity
	// Spared are the processes that are already known to stay.
	Spared []proc.Identity
}

// DependedOn gives the reason for each member that must be spared because others depend on it.
// An error says that some sockets could not be read.
func (f Finder) DependedOn(ending Ending) (map[proc.Identity]string, error) {
	reasons := map[proc.Identity]string{}
	if len(ending.Members) == 0 {
		return reasons, nil
	}
	n, err := f.readNeighbourhood(ending)
	why := n.dependedOn()
	for _, member := range n.ending {
		if why[member.PID] != "" {
			reasons[member.Identity] = why[member.PID]
		}
	}
	return reasons, err
}

func (f Finder) readNeighbourhood(ending Ending) (n neighbourhood, err error) {
	listed := map[proc.Identity]bool{}
	add := func(list *[]*node, id proc.Identity) *node {
		p := f.Find(id)
		if p == nil || listed[id] {
			return &node{}
		}
		added := &node{Process: p.Process, name: p.Name(), kind: p.Boundary, target: p.Plays(agents.Runner)}
		listed[id], *list = true, append(*list, added)
		return added
	}
	for _, id := range ending.Doomed {
		listed[id] = true
	}
	for _, m := range ending.Members {
		if added := add(&n.ending, m.Identity); m.Owner {
			added.target = true
		}
	}
	slices.SortFunc(n.ending, func(a, b *node) int { return world.OldestFirst(f.Get(a.PID), f.Get(b.PID)) })
	for _, id := range ending.Spared {
		// What runs under a shared daemon is its sessions', and not its own.
		if p := f.Find(id); p != nil && f.ServesMany(p) != tree.SharedDaemon {
			add(&n.spared, id)
		}
	}
	// A master that persists has shed its parent and its environment, while its proxy still has the session's marks.
	for p := range f.All() {
		if p.Boundary == agents.SSHMaster {
			add(&n.spared, p.Identity)
		}
	}
	err = f.readChannels(slices.Concat(n.ending, n.spared))
	if anyHasClients := f.classify(n.ending); anyHasClients {
		f.eachUser(n.spared, func(id proc.Identity, who string) { add(&n.users, id).user = who })
		_ = f.readChannels(n.users) // only their IDs are needed
	}
	return n, err
}

func (f Finder) readChannels(nodes []*node) error {
	pids := make([]int, len(nodes))
	for i, n := range nodes {
		pids[i] = n.PID
	}
	channels, err := f.Kernel.Channels(pids)
	for _, n := range nodes {
		n.channels = channels[n.PID]
	}
	return err
}

// classify gives each process its kind, and reports whether any has a client.
func (f Finder) classify(nodes []*node) (serving bool) {
	among := map[int]bool{}
	for _, n := range nodes {
		among[n.PID] = true
	}
	for _, n := range nodes {
		if n.kind == "" {
			program, details := f.Get(n.PID).Program, f.Kernel.Details(n.PID)
			program.Argv, n.handlesTerm = details.Argv, details.HandlesTerm
			n.kind = agents.SharedAs(asRunning(program, n.channels, !among[n.PPID]))
		}
		serving = serving || slices.ContainsFunc(n.channels, func(c proc.Channel) bool { return len(c.Clients) > 0 })
	}
	return serving
}

func asRunning(program proc.Program, channels []proc.Channel, detached bool) agents.Running {
	r := agents.Running{Program: program, Detached: detached}
	for _, c := range channels {
		r.Listens = r.Listens || c.Listens
		if c.Listens && c.Port == 0 {
			r.Sockets = append(r.Sockets, c.Path)
		}
	}
	return r
}

// eachUser visits the processes of the live sessions, and the spared with those under them, with words for who each is.
func (f Finder) eachUser(spared []*node, visit func(id proc.Identity, who string)) {
	for id, t := range f.Trees {
		s := f.ByID[id]
		if s == nil || s.Status != model.Live || s.Role == model.Editor || s.Role == model.Guard {
			continue
		}
		for _, m := range t.Members {
			if !m.Leftover {
				visit(m.Identity, fmt.Sprintf("pid %d of a live %s session", m.PID, s.Agent()))
			}
		}
	}
	for _, n := range spared {
		f.Walk(f.Get(n.PID), func(p, _ *world.Process) bool {
			visit(p.Identity, fmt.Sprintf("pid %d %s", p.PID, p.Name()))
			return true
		})
	}
}
