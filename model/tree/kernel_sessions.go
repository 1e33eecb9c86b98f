package tree

import (
	"slices"
	"time"

	"agentwall/model/world"
	"agentwall/proc"
)

// kernelSessionMemory is how long a kernel session stays a tree's after its last known
// member. It is short, because the number is free again once the kernel session is empty.
const kernelSessionMemory = time.Second

// mayHaveLeftAChild reports a member that has just ended, and whose kernel session may hold a child that
// it forked as it went. A newer process with the kernel session's number shows that the number was reused.
func (g *grower) mayHaveLeftAChild(id proc.Identity, from origin) bool {
	if !from.madeInTree || from.kernelSession <= 1 || g.Time.Sub(from.lastSeen) > kernelSessionMemory {
		return false
	}
	leader := g.Get(from.kernelSession)
	return leader == nil || leader.Start <= id.Start
}

// addKernelSessions adds the processes that detached from a member, but are still in a kernel session
// that was made inside the tree. A process can get into a kernel session only by inheriting it.
func (g *grower) addKernelSessions(sessionOf func(origin) *Session) {
	origins := g.kernelSessionsMadeInTrees()
	var inside []*world.Process
	for p := range g.All() {
		if _, ok := origins[p.Session]; ok && !p.Zombie {
			inside = append(inside, p)
		}
	}
	slices.SortFunc(inside, world.OldestFirst)
	for _, p := range inside {
		if g.placed(p) || g.RunsUs(p) {
			continue
		}
		// A boundary is spared. So is all that is no older in its kernel session, which it could have started just as well.
		spared := slices.ContainsFunc(inside, func(other *world.Process) bool {
			return other.Session == p.Session && other.Start <= p.Start && g.Boundary(other) != ""
		})
		if _, underBoundary := g.above(p, g.spared); !underBoundary && !spared {
			from := origins[p.Session]
			from.madeInTree = true
			g.add(sessionOf(from), p, from, "shares a tool's terminal session")
		}
	}
}

// kernelSessionsMadeInTrees gives the origin of each, by its number. A living member counts before one that has ended.
func (g *grower) kernelSessionsMadeInTrees() map[int]origin {
	origins := map[int]origin{}
	for id, from := range g.Origins {
		p, before := g.Find(id), g.earlier[id]
		_, known := origins[from.kernelSession]
		switch {
		case p != nil && p.Session > 1 && (from.madeInTree || before.madeInTree && before.owner == from.owner):
			origins[p.Session] = from
		case p == nil && from.madeInTree && !known:
			origins[from.kernelSession] = from
		}
	}
	return origins
}
