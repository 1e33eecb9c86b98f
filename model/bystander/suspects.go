package bystander

import (
	"cmp"
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/world"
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
	Row rows.Row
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
// else accounts for. It reads the agents' records only if there is such a daemon.
func (f Finder) Suspects(sessions []rows.Row) (suspects []Suspect) {
	lives, found := make([]lifetime, len(sessions)), make([][]*world.Process, len(sessions))
	// Each profile is read once, from the earliest time that any of its sessions needs.
	since := map[profile]time.Time{}
	for i, row := range sessions {
		lives[i] = f.lifetimeOf(row)
		found[i] = f.unaccounted(row, lives[i])
		if len(found[i]) == 0 {
			continue
		}
		from := slices.MaxFunc([]time.Time{lives[i].from, found[i][0].Started.Add(-model.LongestCall)}, time.Time.Compare)
		if known, ok := since[profileOf(row)]; !ok || from.Before(known) {
			since[profileOf(row)] = from
		}
	}
	calls, named := f.readCalls(since), map[proc.Identity]bool{}
	for i, row := range sessions {
		id := cmp.Or(row.SessionID, row.Conversation.Likely)
		lives[i].calls = slices.DeleteFunc(slices.Clone(calls[profileOf(row)]), func(c agents.Call) bool {
			return c.SessionID != id || c.Outcome.NeverRan()
		})
		for _, p := range found[i] {
			if !named[p.Identity] && lives[i].inCall(p.Started) && !f.servesAll(p) && !f.inOtherService(p, row) {
				named[p.Identity], suspects = true, append(suspects, Suspect{p.Member(""), row})
			}
		}
	}
	return suspects
}

type profile struct{ agent, root string }

func profileOf(row rows.Row) profile { return profile{row.Agent, row.Conversation.Root} }

func (f Finder) readCalls(since map[profile]time.Time) map[profile][]agents.Call {
	calls := map[profile][]agents.Call{}
	for key, from := range since {
		roots := []string{key.root}
		if key.root == "" {
			roots = f.Roots[key.agent]
		}
		for _, root := range roots {
			calls[key] = append(calls[key], f.Agents.Named(key.agent).Calls(root, from)...)
		}
	}
	return calls
}

func (f Finder) lifetimeOf(row rows.Row) lifetime {
	if len(row.Owners) > 0 {
		return lifetime{from: f.Machine.StartOf(row.Owners[0]).Add(-detachTime), to: f.Time}
	}
	unseen := row.Ending == nil || row.Ending.Exit == nil && row.Ending.After.IsZero()
	return lifetime{from: row.Since.Add(-deadCalls), to: row.Since.Time, unseen: unseen}
}

// unaccounted lists, oldest first, the caller's detached processes from a session's time that belong to no session.
func (f Finder) unaccounted(row rows.Row, life lifetime) (found []*world.Process) {
	if row.Lock || cmp.Or(row.SessionID, row.Conversation.Likely) == "" {
		return nil
	}
	// An orphan goes to the nearest ancestor that asks for orphans, or else to pid 1.
	var adopters []*world.Process
	ownSession := 0
	if len(row.Owners) > 0 {
		if owner := f.Find(row.Owners[0]); owner != nil {
			adopters, ownSession = f.Ancestors(owner), owner.Session
		}
	}
	couldBeOurs := func(mark world.Mark) bool { return mark.SessionID == "" || mark.SessionID == row.SessionID }
	for p := range f.All() {
		if p.Zombie || p.Kernel || p.Started.Before(life.from) || p.Started.After(life.to.Add(unseenCall)) {
			continue
		}
		_, inTree := f.Origins[p.Identity]
		if inTree || !f.detached(p, adopters, ownSession) || f.RunsUs(p) {
			continue
		}
		markedByAnother := len(p.Marks) > 0 && !slices.ContainsFunc(p.Marks, couldBeOurs)
		if !markedByAnother && p.Agent == nil && f.Boundary(p) == "" && len(f.ByOwner[p.Identity]) == 0 && f.mayBeInScope(p) {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, world.OldestFirst)
	return found
}

// detached reports a process that has lost its parent, and that is no part of someone else's terminal or job.
func (f Finder) detached(p *world.Process, adopters []*world.Process, ownSession int) bool {
	parent, leader := f.Parent(p), f.Get(p.Session)
	hasLivingLeader := leader != nil && leader != p && leader.PID != 1 && !leader.Zombie
	if parent == nil || p.Session != ownSession && (p.TTY != 0 || hasLivingLeader) {
		return false
	}
	// A process's own child shares its kernel session, or leads a new one.
	adopted := p.Session != p.PID && p.Session != parent.Session
	return parent.PID == 1 || parent.Boundary == agents.ServiceManager || adopted && (slices.Contains(adopters, parent) || f.RunsUs(parent))
}

// mayBeInScope lets in a daemon that has wiped its environment, unless its folder places it outside a confined home.
func (f Finder) mayBeInScope(p *world.Process) bool {
	o, _ := f.Scope.OwnershipOf(f.Kernel, p)
	if o.InScope || !o.Ours || p.Program.Env["HOME"] != "" {
		return o.InScope
	}
	cwd := f.Kernel.Cwd(p.PID)
	return cwd == "/" || f.Scope.Holds(cwd)
}

// servesAll reports a per-user daemon, which a stop would spare even if it were the session's.
func (f Finder) servesAll(p *world.Process) bool {
	why, _ := f.DependedOn(Ending{Members: []model.Member{{Identity: p.Identity}}}) // at worst it is named
	return why[p.Identity] != ""
}

// inOtherService reports a process of a service in which neither the session nor agentwall runs.
func (f Finder) inOtherService(p *world.Process, row rows.Row) bool {
	service := f.Kernel.Service(p.PID)
	return service != "" && service != f.Kernel.Service(f.Self) &&
		!slices.ContainsFunc(row.Processes, func(m model.Member) bool { return f.Kernel.Service(m.PID) == service })
}
