package scan

import (
	"cmp"
	"os"
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

const (
	// callSlack allows for the coarseness of start times, and detachTime for a daemon's last fork after its call has returned.
	callSlack  = 50 * time.Millisecond
	detachTime = time.Second
	// unseenCall is how long a call is taken to have stayed open when nobody saw its agent die.
	unseenCall = 10 * time.Minute
	// deadCalls is how far back from its end a dead session's calls are read.
	deadCalls = 24 * time.Hour
)

// Suspect is a daemon that a session may have started, and that has no tie to it but the time of its start.
type Suspect struct {
	model.Member
	Row Row
}

// lifetime is when a session could have started a process, and the calls that it made.
type lifetime struct {
	from, to time.Time
	// unseen says that the session has died, and that to is only its last sign of life.
	unseen bool
	calls  []agents.Call
}

// inCall reports that one of the calls was open at a moment.
func (l lifetime) inCall(at time.Time) bool {
	return slices.ContainsFunc(l.calls, func(call agents.Call) bool {
		end := call.End
		if end.IsZero() {
			if end = l.to; l.unseen {
				end = end.Add(unseenCall)
			}
		}
		// A call that an earlier owner left open ended with that owner.
		return !call.Start.Before(l.from) && at.After(call.Start.Add(-callSlack)) && at.Before(end.Add(detachTime))
	})
}

// Suspects finds the caller's daemons that detached during these sessions' tool calls, and that nothing
// else accounts for. It follows a scan, and reads the agents' records only if there is such a daemon.
func (s *Scanner) Suspects(rows []Row) (suspects []Suspect) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.last.newGrowth()
	lives, found := make([]lifetime, len(rows)), make([][]*proc.Entry, len(rows))
	// Each profile is read once, from the earliest time that any of its sessions needs.
	type profile struct{ agent, root string }
	since, calls := map[profile]time.Time{}, map[profile][]agents.Call{}
	for i, row := range rows {
		lives[i] = g.lifetimeOf(row)
		if found[i] = g.unaccounted(row, lives[i]); len(found[i]) > 0 {
			key, from := profile{row.Agent, row.Conversation.Root}, lives[i].from
			if earliest := found[i][0].Started.Add(-longestCall); earliest.After(from) {
				from = earliest
			}
			if known, ok := since[key]; !ok || from.Before(known) {
				since[key] = from
			}
		}
	}
	for key, from := range since {
		roots := []string{key.root}
		if key.root == "" {
			roots = g.view.Roots[key.agent]
		}
		for _, root := range roots {
			calls[key] = append(calls[key], s.Agent(key.agent).Calls(root, from)...)
		}
	}
	named := map[proc.Identity]bool{}
	for i, row := range rows {
		id := cmp.Or(row.SessionID, row.Conversation.Likely)
		lives[i].calls = slices.DeleteFunc(slices.Clone(calls[profile{row.Agent, row.Conversation.Root}]), func(c agents.Call) bool { return c.SessionID != id })
		for _, e := range found[i] {
			if !named[e.Identity] && lives[i].inCall(e.Started) && !g.servesAll(e) && !inOtherService(e.PID, row) {
				named[e.Identity] = true
				suspects = append(suspects, Suspect{model.Member{Identity: e.Identity, PPID: e.PPID, Name: g.nameOf(e)}, row})
			}
		}
	}
	return suspects
}

func (p *pass) lifetimeOf(row Row) lifetime {
	if owner := p.firstOwner(&row); owner != nil {
		return lifetime{from: owner.Started.Add(-detachTime), to: p.now}
	}
	ending := p.life.endings[row.ID]
	return lifetime{from: row.Since.Add(-deadCalls), to: row.Since.Time, unseen: ending.Exit == nil && ending.After.IsZero()}
}

// unaccounted lists, oldest first, the caller's detached processes from a session's time that belong to no session.
func (g *growth) unaccounted(row Row, life lifetime) (found []*proc.Entry) {
	if row.Lock || cmp.Or(row.SessionID, row.Conversation.Likely) == "" {
		return nil
	}
	// An orphan goes to the nearest ancestor that asks for orphans, or else to pid 1.
	adopters, ownSession := map[int]bool{}, 0
	if owner := g.firstOwner(&row); owner != nil {
		ownSession = owner.Session
		for _, e := range g.table.Ancestors(owner) {
			adopters[e.PID] = true
		}
	}
	for _, e := range g.table.Entries() {
		if e.Zombie || e.Kernel || e.Started.Before(life.from) || e.Started.After(life.to.Add(unseenCall)) {
			continue
		}
		if _, traced := g.lineage[e.Identity]; traced || g.ours[e.Identity] || !g.detached(e, adopters, ownSession) {
			continue
		}
		f := g.factsOf(e)
		another := len(f.marks) > 0 && !slices.ContainsFunc(f.marks, func(mark stamp) bool { return mark.SessionID == "" || mark.SessionID == row.SessionID })
		if !another && f.agent == nil && g.boundary(e) == "" && len(g.owned[e.Identity]) == 0 && g.mayBeInScope(e) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, byAge)
	return found
}

// detached reports a process that has lost its parent, and that is no part of someone else's terminal or job.
func (g *growth) detached(e *proc.Entry, adopters map[int]bool, ownSession int) bool {
	parent := g.table.Parent(e)
	if parent == nil {
		return false
	}
	leader := g.table.Get(e.Session)
	if e.Session != ownSession && (e.TTY != 0 || leader != nil && leader != e && leader.PID != 1 && !leader.Zombie) {
		return false
	}
	// A process's own child shares its kernel session, or leads a new one.
	adopted := e.Session != e.PID && e.Session != parent.Session
	return parent.PID == 1 || g.factsOf(parent).boundary == agents.ServiceManager || adopted && (adopters[parent.PID] || g.ours[parent.Identity])
}

// mayBeInScope lets in a daemon that has wiped its environment, unless its folder places it outside a confined home.
func (p *pass) mayBeInScope(e *proc.Entry) bool {
	st := p.standingOf(e)
	if st.inScope || !st.ours || e.Program.Env["HOME"] != "" {
		return st.inScope
	}
	cwd := proc.Cwd(e.PID)
	return cwd == "/" || p.scope.holds(cwd)
}

// servesAll reports a per-user daemon, which a stop would spare even if it were the session's.
func (p *pass) servesAll(e *proc.Entry) bool {
	why, _ := p.dependedOn(Ending{Members: []model.Member{{Identity: e.Identity}}}) // at worst it is named
	return why[e.Identity] != ""
}

// inOtherService reports a process of a service in which neither the session nor agentwall runs.
func inOtherService(pid int, row Row) bool {
	service := proc.Service(pid)
	return service != "" && service != proc.Service(os.Getpid()) &&
		!slices.ContainsFunc(row.Processes, func(m model.Member) bool { return proc.Service(m.PID) == service })
}
