package scan

import (
	"maps"
	"os"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

const sharedDaemon = "a shared daemon"

// origin is where a process came from. It is remembered for as long as the process runs.
type origin struct {
	row          string
	conversation locks.Conversation
	outside      bool
	// of is the owner that it was under. A mark can give the pid without the start.
	of proc.Identity
	// led says that its kernel session was made inside the tree, so that all in that session belong.
	led bool
	// session is the kernel session that it was in when it was last seen.
	session int
	seen    time.Time
	// why is how it was first found.
	why string
}

// growth is the trees of one scan.
type growth struct {
	*pass
	taken map[proc.Identity]origin
	// ours are agentwall and its ancestors.
	ours map[proc.Identity]bool
	// fences are the spared processes that a session started, and that may have started others.
	fences []*proc.Entry
}

func (p *pass) newGrowth() *growth {
	g := &growth{pass: p, taken: map[proc.Identity]origin{}, ours: map[proc.Identity]bool{}}
	if self, _ := p.table.Lookup(os.Getpid()); self != nil {
		for _, e := range append(p.table.Ancestors(self), self) {
			g.ours[e.Identity] = true
		}
	}
	return g
}

// growTrees gives each row its owner's descendants and the processes attributed to it.
func (p *pass) growTrees() {
	g := p.newGrowth()
	rows := slices.Collect(maps.Values(p.rows))
	for _, row := range rows {
		if row.Role == "" && !row.Shared {
			g.growOwners(row)
		}
	}
	g.growRuns()
	g.attribute()
	for _, row := range rows {
		for _, owner := range row.Owners {
			switch e := p.table.Find(owner); {
			case e == nil:
			case row.Shared:
				row.Spared = append(row.Spared, p.member(e, "the shared daemon that runs it"))
			case row.Role != "":
				g.growService(row, e)
			}
		}
	}
	p.lineage, p.last = g.taken, p
}

func (g *growth) growOwners(row *Row) {
	for _, owner := range row.Owners {
		switch e := g.table.Find(owner); {
		case e == nil:
		case g.mayClaimTree(row, e):
			g.walk(row, e, origin{row: row.ID, conversation: row.Conversation, outside: row.Outside, of: owner}, "its owner")
		default:
			g.growService(row, e)
		}
	}
}

// mayClaimTree is false for an owner that no stop may touch through this row.
// What is under it must not become the row's leftovers, which a stop could.
func (g *growth) mayClaimTree(row *Row, owner *proc.Entry) bool {
	trusted := slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return c.Owner == owner.Identity && c.Distrust == "" })
	return trusted && owner.PID != 1 && g.factsOf(owner).boundary == "" && (row.Outside || g.standingOf(owner).inScope)
}

// growService shows an editor or a guard's holder alone, and a daemon with what no session has taken.
func (g *growth) growService(row *Row, e *proc.Entry) {
	m := g.member(e, "started by it")
	if m.Owner = slices.Contains(row.Owners, e.Identity); m.Owner {
		m.Why = "its owner"
	}
	row.Processes = append(row.Processes, m)
	if row.Role != model.Daemon {
		return
	}
	for _, child := range g.childrenOf(e) {
		if why := g.boundary(child); why != "" {
			row.Spared = append(row.Spared, g.member(child, why))
		} else if _, taken := g.taken[child.Identity]; !taken {
			g.growService(row, child)
		}
	}
}

func (p *pass) childrenOf(e *proc.Entry) []*proc.Entry {
	children := slices.DeleteFunc(slices.Clone(p.table.Children(e)), func(child *proc.Entry) bool { return child.Zombie })
	slices.SortFunc(children, byAge)
	return children
}

func (p *pass) member(e *proc.Entry, why string) model.Member {
	p.tracked[e.PID] = true
	return model.Member{Identity: e.Identity, PPID: e.PPID, Name: p.nameOf(e), Why: why}
}

// walk adds a process and its descendants to a row, down to the boundaries.
func (g *growth) walk(row *Row, e *proc.Entry, from origin, why string) {
	m := g.member(e, why)
	m.Owner, m.Of = e.Identity == from.of, from.of
	if m.Leftover = g.outlived(row, from); m.Leftover {
		row.Raise(model.Leftovers)
	}
	row.Processes = append(row.Processes, m)
	from.why, from.session, from.seen = why, e.Session, g.now
	from.led = !m.Owner && (e.Session == e.PID || from.led)
	// One process can own a conversation and a pid file. The conversation is the better memory.
	if _, taken := g.taken[e.Identity]; !taken || !row.Lock {
		g.taken[e.Identity] = from
	}
	for _, child := range g.childrenOf(e) {
		if why := g.boundary(child); why != "" {
			g.spare(row, child, why)
		} else if before, taken := g.taken[child.Identity]; !taken || before.row != row.ID {
			inherited := from
			inherited.led = from.led && child.Session == e.Session
			g.walk(row, child, inherited, "started by "+m.Name)
		}
	}
}

func (g *growth) outlived(row *Row, from origin) bool {
	return !slices.Contains(row.Owners, from.of) && row.Status != model.Inconclusive
}

func (g *growth) spare(row *Row, e *proc.Entry, why string) {
	if !slices.ContainsFunc(row.Spared, func(m model.Member) bool { return m.Identity == e.Identity }) {
		row.Spared, g.fences = append(row.Spared, g.member(e, why)), append(g.fences, e)
	}
}

// serves says what a process is if more than one session depends on it, or "".
func (p *pass) serves(e *proc.Entry) string {
	f := p.factsOf(e)
	for _, row := range p.owned[e.Identity] {
		switch {
		case row.Role == model.Editor:
			return string(agents.TextEditor)
		case row.Role == model.Daemon || row.Shared:
			return sharedDaemon
		}
	}
	if f.plays(agents.Server) {
		return sharedDaemon
	}
	return string(f.boundary)
}

// boundary says why a tree ends at a process, or "".
func (p *pass) boundary(e *proc.Entry) string {
	switch why := p.serves(e); {
	case why != "":
		return why
	case slices.ContainsFunc(p.owned[e.Identity], func(row *Row) bool { return row.Role == "" }):
		return "the owner of another session"
	case e.PID == os.Getpid():
		return "agentwall itself"
	}
	return ""
}

// Tree is these processes and their descendants as of the last scan, down to the boundaries.
func (s *Scanner) Tree(roots []proc.Identity) (members, spared []model.Member) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g, row := s.last.newGrowth(), &Row{Session: model.Session{ID: "tree"}, Owners: roots}
	for _, id := range roots {
		_, taken := g.taken[id]
		if e := s.table.Find(id); e != nil && !taken {
			g.walk(row, e, origin{row: row.ID, of: id}, "named")
		}
	}
	g.claimSessions(func(origin) *Row { return row })
	return row.Processes, row.Spared
}
