package rows

import (
	"cmp"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/tree"
	"agentwall/model/world"
	"agentwall/proc"
)

// claimTime is how long an agent that writes claims may run without one before it is shown by its process.
// It is short, since the agent may stand at a start-up dialog.
const claimTime = 2 * time.Second

// startingTime is how long a daemon, or the command of a run, may take to write its claim.
const startingTime = 3 * time.Second

// grouping gathers claims into sessions.
type grouping struct {
	*tree.Sessions
	records ledger.Records
}

// Group is the first step. It gathers a world's claims, agents and records into sessions, and gives each its process tree.
func Group(w *world.World, records ledger.Records, memory Memory) *tree.Forest {
	g := grouping{
		Sessions: &tree.Sessions{World: w, ByID: make(map[string]*tree.Session, len(w.Claims)), ByOwner: map[proc.Identity][]*tree.Session{}},
		records:  records,
	}
	claims := livingThenNewest(w.Claims)
	var nameless, runs []*world.Claim
	namedByPID := map[int][]*world.Claim{}
	for _, c := range claims {
		if c.Conversation.SessionID != "" {
			namedByPID[c.PID] = append(namedByPID[c.PID], c)
		}
		switch {
		case c.Conversation.SessionID == "":
			nameless = append(nameless, c)
		case c.Agent == agents.RunAgent:
			runs = append(runs, c)
		default:
			g.attach(g.sessionNamedBy(c), c.Claim)
		}
	}
	g.claimAgentProcesses(nameless)
	for _, c := range nameless {
		s := g.sessionGuardedBy(c, namedByPID[c.PID])
		if s == nil {
			s = g.session(model.RowID(c.Agent, c.Path+c.Entry), c.Conversation, c.Outside)
			s.Lock, s.Role = true, c.Role
		}
		g.attach(s, c.Claim)
	}
	g.claimDaemons()
	g.claimDialogs()
	g.claimLaunches()
	for id, record := range records {
		isSkipped := w.SkipSession != nil && w.SkipSession(id)
		if !isSkipped && (len(record.Owners) > 0 || record.SessionID != "") {
			g.session(id, locks.Conversation{Agent: record.Agent}, false)
		}
	}
	for _, s := range g.ByID {
		takeBestStatus(s)
	}
	for _, c := range runs {
		g.attachRun(c.Claim)
	}
	return tree.Grow(g.Sessions, records, memory.origins)
}

// livingThenNewest orders the claims, since a session's first claim decides its folder and profile.
func livingThenNewest(claims []world.Claim) []*world.Claim {
	ordered := make([]*world.Claim, len(claims))
	for i := range claims {
		ordered[i] = &claims[i]
	}
	slices.SortStableFunc(ordered, func(a, b *world.Claim) int {
		return cmp.Or(rank(a.Status)-rank(b.Status), b.File.ModTime.Compare(a.File.ModTime))
	})
	return ordered
}

func rank(status model.Status) int { return slices.Index(locks.Statuses, status) }

// session finds or makes a session, and adds to what is known of its conversation.
func (g grouping) session(id string, c locks.Conversation, outside bool) *tree.Session {
	if g.ByID[id] == nil {
		g.ByID[id] = &tree.Session{ID: id, Outside: outside}
	}
	g.ByID[id].Conversation.Fill(c)
	return g.ByID[id]
}

func (g grouping) sessionNamedBy(c *world.Claim) *tree.Session {
	return g.session(tree.ScopedID(model.RowID(c.Agent, c.Conversation.SessionID), c.Outside), c.Conversation, c.Outside)
}

// attach gives a session a claim, and the claim's owner if that is running.
func (g grouping) attach(s *tree.Session, c locks.Claim) {
	s.Claims = append(s.Claims, c)
	owner := g.Find(c.Owner)
	if owner == nil || slices.Contains(s.Owners, c.Owner) {
		return
	}
	s.Owners, g.ByOwner[c.Owner] = append(s.Owners, c.Owner), append(g.ByOwner[c.Owner], s)
	s.Conversation.Container = cmp.Or(s.Conversation.Container, owner.Container)
	if owner.Is(s.Agent()) {
		s.Shared = !s.Lock && owner.Plays(agents.Server)
		// The arguments keep an old session id after /clear, so only a claim gives one.
		launch := owner.Recognition.Conversation
		launch.SessionID = ""
		s.Conversation.Fill(launch)
	}
}

// sessionGuardedBy finds the conversation whose owner also holds, or held, a lock on a binary or a schedule.
// SamePID are the claims of conversations that name the same pid as the lock.
func (g grouping) sessionGuardedBy(c *world.Claim, samePID []*world.Claim) *tree.Session {
	switch {
	case c.Role != model.Guard:
		return nil
	case c.Status == model.Live:
		return g.ConversationOf(c.Owner, c.Agent)
	}
	for _, other := range samePID {
		if hadSameDeadOwner(c, other) {
			return g.sessionNamedBy(other)
		}
	}
	return nil
}

func hadSameDeadOwner(a, b *world.Claim) bool {
	if a.Agent != b.Agent || a.Outside != b.Outside || !a.Status.Gone() || !b.Status.Gone() {
		return false
	}
	if a.Start.Kind == locks.NoStart {
		return a.Time().Sub(b.Time()).Abs() < time.Minute
	}
	return a.Start == b.Start
}

// takeBestStatus puts a session's best claim first, and gives the session its status.
func takeBestStatus(s *tree.Session) {
	// Of two live owners, the one that waits or works speaks for the session.
	quiet := func(c locks.Claim) int {
		if c.Status == model.Live && (c.Activity.State == model.Waiting || c.Activity.State == model.Working) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(s.Claims, func(a, b locks.Claim) int { return cmp.Or(rank(a.Status)-rank(b.Status), quiet(a)-quiet(b)) })
	s.Status = model.Stale
	if len(s.Claims) > 0 {
		s.Status = s.Claims[0].Status
	}
}
