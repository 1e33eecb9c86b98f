package scan

import (
	"slices"
	"time"

	"agentwall/proc"
)

// sessionMemory is how long a kernel session stays a tree's after its last known
// member. It is short, because the number is free again once the session is empty.
const sessionMemory = time.Second

// leftSession reports a member that has just ended, and whose kernel session may
// hold a child that it forked as it went. A newer process with that number voids it.
func (g *growth) leftSession(id proc.Identity, from origin) bool {
	if !from.led || from.session <= 1 || g.now.Sub(from.seen) > sessionMemory {
		return false
	}
	leader, presence := g.table.Lookup(from.session)
	return presence == proc.Absent || leader != nil && leader.Start <= id.Start
}

// claimSessions adds what detached from a member but is still in a kernel
// session that was made inside the tree. Such a session can only be inherited.
func (g *growth) claimSessions(rowOf func(origin) *Row) {
	led := map[int]origin{}
	for id, from := range g.taken {
		if e := g.table.Find(id); e != nil && e.Session > 1 && (from.led || g.lineage[id].led && g.lineage[id].of == from.of) {
			led[e.Session] = from
		} else if _, known := led[from.session]; e == nil && from.led && !known {
			led[from.session] = from
		}
	}
	var strays []*proc.Entry
	for _, e := range g.table.Entries() {
		if _, ok := led[e.Session]; ok && !e.Zombie {
			strays = append(strays, e)
		}
	}
	slices.SortFunc(strays, byAge)
	for _, e := range strays {
		_, taken := g.taken[e.Identity]
		if taken || g.ours[e.Identity] || g.boundary(e) != "" {
			continue
		}
		// A spared process in the same session could have started it just as well.
		ambiguous := slices.ContainsFunc(strays, func(other *proc.Entry) bool {
			return other.Session == e.Session && other.Start <= e.Start && g.boundary(other) != ""
		})
		if _, fenced := g.above(e); !fenced && !ambiguous {
			from := led[e.Session]
			from.led = true
			g.walk(rowOf(from), e, from, "shares a tool's terminal session")
		}
	}
}
