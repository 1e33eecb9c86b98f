package tree

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
)

// Tree is the processes of one session.
type Tree struct {
	// Members are in the order of a walk, so a parent comes before its children. Spared are the boundaries.
	Members, Spared []model.Member
}

// Add appends another tree.
func (t *Tree) Add(other Tree) {
	t.Members, t.Spared = append(t.Members, other.Members...), append(t.Spared, other.Spared...)
}

// Origins remembers which session each process was found in. One scan hands it to the next.
type Origins map[proc.Identity]origin

// origin is the session that a process came from.
type origin struct {
	sessionID    string
	conversation locks.Conversation
	outside      bool
	// owner is the one that the process ran under. A mark can give the pid without the start.
	owner proc.Identity
	// why is how the process was first found.
	why string

	// kernelSession is the one that the process was in when it was last seen, at lastSeen.
	// madeInTree says that a process of the tree made that kernel session, so that all in it belong to the tree.
	kernelSession int
	lastSeen      time.Time
	madeInTree    bool
}

func originIn(s *Session, owner proc.Identity) origin {
	return origin{sessionID: s.ID, conversation: s.Conversation, outside: s.Outside, owner: owner}
}

// Forest is the trees of all sessions.
type Forest struct {
	*Sessions
	Trees map[string]*Tree
	// OnlyLeftovers are the sessions of which nothing is left but processes. They are not among the Sessions.
	OnlyLeftovers map[string]*Session
	Origins       Origins
}

// grower grows a forest.
type grower struct {
	Forest
	// earlier has the origins that earlier scans and the ledger tell of.
	earlier Origins
	records ledger.Records
	// spared are the boundaries that a session started. They may have handed its mark on to processes of their own.
	spared []*world.Process
}

func newGrower(sessions *Sessions, earlier Origins) *grower {
	forest := Forest{Sessions: sessions, Trees: map[string]*Tree{}, OnlyLeftovers: map[string]*Session{}, Origins: Origins{}}
	return &grower{Forest: forest, earlier: earlier}
}

// Grow gives each session its owner's descendants and the processes attributed to it.
func Grow(sessions *Sessions, records ledger.Records, earlier Origins) *Forest {
	g := newGrower(sessions, make(Origins, len(earlier)))
	g.records = records
	maps.Copy(g.earlier, earlier)
	g.recallChildren()
	g.placeByTerminal()
	g.placeAbandoned()

	var withProcesses []*Session
	for _, s := range sessions.ByID {
		if len(s.Owners)+len(s.Runs) > 0 {
			withProcesses = append(withProcesses, s)
		}
	}
	slices.SortFunc(withProcesses, func(a, b *Session) int { return cmp.Compare(a.ID, b.ID) })
	for _, s := range withProcesses {
		if s.Role == "" && !s.Shared {
			g.growOwners(s)
		}
	}
	for _, s := range withProcesses {
		g.growRuns(s)
	}
	g.attribute()
	// A daemon's own tree is what no session has taken, so it comes last.
	for _, s := range withProcesses {
		g.growServices(s)
	}
	return &g.Forest
}

// Descendants is the tree of these processes, for a stop that has them as its targets.
func (f *Forest) Descendants(roots ...proc.Identity) Tree {
	g, s := newGrower(f.Sessions, f.Origins), &Session{Owners: roots}
	for _, id := range roots {
		if p := f.Find(id); p != nil && !g.placed(p) {
			g.add(s, p, origin{owner: id}, "named")
		}
	}
	g.addKernelSessions(func(origin) *Session { return s })
	return *g.treeOf(s)
}

func (g *grower) treeOf(s *Session) *Tree {
	if g.Trees[s.ID] == nil {
		g.Trees[s.ID] = &Tree{}
	}
	return g.Trees[s.ID]
}

func (g *grower) placed(p *world.Process) bool {
	_, placed := g.Origins[p.Identity]
	return placed
}

func (g *grower) growOwners(s *Session) {
	for _, id := range s.Owners {
		if owner := g.Find(id); mayBeStoppedThrough(s, owner) {
			g.add(s, owner, originIn(s, id), "its owner")
		} else {
			g.addService(s, owner)
		}
	}
}

// mayBeStoppedThrough is false for an owner that no stop of this session may touch.
// What is under such an owner must not become the session's leftovers, which a stop could.
func mayBeStoppedThrough(s *Session, owner *world.Process) bool {
	trusted := slices.ContainsFunc(s.Claims, func(c locks.Claim) bool { return c.Owner == owner.Identity && c.NoSignal == "" })
	return trusted && owner.PID != 1 && owner.Boundary == "" && (s.Outside || owner.InScope)
}

// add puts a process and its descendants into a session's tree, down to the boundaries.
func (g *grower) add(s *Session, root *world.Process, from origin, why string) {
	tree, origins := g.treeOf(s), map[*world.Process]origin{}
	g.Walk(root, func(p, parent *world.Process) bool {
		own := from
		own.why = why
		if parent != nil {
			if reason := g.Boundary(p); reason != "" {
				g.spare(s, p, reason)
				return false
			}
			if before, placed := g.Origins[p.Identity]; placed && before.sessionID == s.ID {
				return false
			}
			own.why, own.madeInTree = "started by "+parent.Name(), origins[parent].madeInTree && p.Session == parent.Session
		}
		m := p.Member(own.why)
		m.Owner, m.Of = p.Identity == from.owner, from.owner
		m.Leftover = !slices.Contains(s.Owners, from.owner) && s.Status != model.Inconclusive
		tree.Members = append(tree.Members, m)

		own.kernelSession, own.lastSeen = p.Session, g.Time
		own.madeInTree = !m.Owner && (p.Session == p.PID || own.madeInTree)
		origins[p] = own
		// One process can own a conversation and a pid file. The conversation is the one to remember.
		if !g.placed(p) || !s.Lock {
			g.Origins[p.Identity] = own
		}
		return true
	})
}

func (g *grower) spare(s *Session, p *world.Process, why string) {
	if tree := g.treeOf(s); !slices.ContainsFunc(tree.Spared, func(m model.Member) bool { return m.Identity == p.Identity }) {
		tree.Spared, g.spared = append(tree.Spared, p.Member(why)), append(g.spared, p)
	}
}

func (g *grower) growServices(s *Session) {
	for _, id := range s.Owners {
		switch owner := g.Find(id); {
		case s.Shared:
			g.treeOf(s).Spared = append(g.treeOf(s).Spared, owner.Member("the shared daemon that runs it"))
		case s.Role == model.Daemon:
			g.addService(s, owner)
			g.addStrays(s, owner)
		case s.Role != "":
			g.addService(s, owner)
		}
	}
}

// addService lists an editor or a lock's holder alone, and a daemon with what no session has taken.
// None of these is remembered, so none can become a leftover.
func (g *grower) addService(s *Session, owner *world.Process) {
	tree := g.treeOf(s)
	g.Walk(owner, func(p, parent *world.Process) bool {
		m := p.Member("started by it")
		switch boundary := g.Boundary(p); {
		case parent == nil:
			m.Owner, m.Why = true, "its owner"
		case boundary != "":
			tree.Spared = append(tree.Spared, p.Member(boundary))
			return false
		case g.placed(p):
			return false
		}
		tree.Members = append(tree.Members, m)
		return s.Role == model.Daemon
	})
}
