package act

import (
	"cmp"
	"fmt"
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/units"
)

// stopPlanner adds the ending of process trees to a draft, and keeps the jobs behind those steps.
type stopPlanner struct {
	*draft
	stops []stopJob
	// object is what is stopped, in the words that follow the verb of a title.
	object string
}

// stopJob is one tree to end.
type stopJob struct {
	// rows are the sessions that lose their owner or their leftovers.
	rows []Row
	// owner is zero when only leftovers are stopped.
	owner   proc.Identity
	members []model.Member
	// spared are where the tree ends, and what others depend on.
	spared []model.Member
	// part says that the rest of the session stays.
	part bool
	// whole also takes the leftovers that the rows turn out to have.
	whole   bool
	stopper *agents.Stopper
}

// rowID is "" for a process that is no session's.
func (j stopJob) rowID() string {
	if len(j.rows) == 0 {
		return ""
	}
	return j.rows[0].ID
}

func (j stopJob) ownerStays() bool { return j.stopper != nil && j.stopper.OwnerStays }

func (j stopJob) endsOwner() bool { return !j.owner.IsZero() && !j.ownerStays() }

func (p *stopPlanner) planRequest() error {
	pid, badPID := requestedPID(p.Request)
	if badPID != nil {
		return badPID
	}
	switch {
	case len(p.Request.Targets) > 0:
	case pid != 0:
		return p.planStopPID(pid)
	case p.Request.Leftovers:
		for _, row := range p.view.AllRows() {
			if !row.Outside && (row.Has(model.Leftovers) || len(row.Withheld) > 0) {
				p.rows = append(p.rows, row)
				p.stopLeftovers(row)
			}
		}
		p.object = "all leftovers"
		return nil
	}
	targets, err := p.targets(resolve)
	if err != nil {
		return err
	}
	for _, t := range targets {
		p.rows = append(p.rows, t.row)
		if err := p.planStopTarget(t, pid); err != nil {
			return err
		}
	}
	switch {
	case !slices.ContainsFunc(p.stops, func(j stopJob) bool { return !j.owner.IsZero() }):
		p.object = "the leftovers of " + p.subject()
	case pid != 0 && p.rows[0].Has(model.Duplicate):
		p.object = fmt.Sprintf("pid %d, one owner of %s", pid, p.subject())
	default:
		p.object = p.subject()
	}
	return nil
}

func (p *stopPlanner) planStopTarget(t target, pid int) error {
	hasLeftovers := t.row.Has(model.Leftovers) || len(t.row.Withheld) > 0
	if pid == 0 && stopsOnlyLeftovers(p.Request, t.row.Status, hasLeftovers) {
		p.stopLeftovers(t.row)
		if !hasLeftovers {
			p.add(model.Step{Verb: model.Keep, What: t.row.Name, Why: "it has no known leftovers, and " + t.row.Reason, Session: t.row.ID})
		}
		return nil
	}
	owner, err := chooseOwner(t, pid)
	if err != nil {
		return err
	}
	return p.stopOwner(t.row, owner, len(t.row.Owners) == 1)
}

func (p *stopPlanner) planStopPID(pid int) error {
	subject := p.view.Inspect(pid)
	if err := checkSignallable(pid, subject); err != nil {
		return err
	}
	for _, row := range p.view.Rows {
		// A daemon named by its pid is meant whole, and not as one of its threads.
		if slices.Contains(row.Owners, subject.Identity) && !row.Shared && row.Role != model.Guard {
			p.rows = append(p.rows, row)
			p.object = fmt.Sprintf("pid %d of %s", pid, row.Name)
			return p.stopOwner(row, subject.Identity, len(row.Owners) == 1)
		}
	}
	if err := checkPIDNotInDeadLock(p.view, subject.Identity); err != nil {
		return err
	}
	p.object = fmt.Sprintf("pid %d (%s)", pid, subject.Name)
	return p.stopOwner(Row{Session: model.Session{Name: subject.Name}}, subject.Identity, true)
}

func (p *stopPlanner) stopLeftovers(row Row) {
	job := stopJob{rows: []Row{row}, members: append(row.Leftovers(), row.Withheld...), whole: true}
	if len(job.members) > 0 {
		p.addStop(job, row, row.Spared)
	}
}

// stopOwner plans the end of one owner and its tree, and with whole of the
// row's leftovers too. The row has no id for a process that is no session's.
func (p *stopPlanner) stopOwner(row Row, owner proc.Identity, whole bool) error {
	if err := checkSignallable(owner.PID, p.view.Inspect(owner.PID)); err != nil {
		return err
	}
	daemon := 0
	if row.Shared {
		daemon = owner.PID
	}
	stopper, err := p.Agents.Named(row.Agent).Stopper(row.Conversation, daemon, p.Scope.Home)
	if err = cmp.Or(err, checkStopperReaches(row, stopper)); err != nil {
		return err
	}
	job := stopJob{owner: owner, stopper: stopper, whole: whole, rows: []Row{row}}
	if row.Shared && stopper == nil {
		return refuse(model.CodeSharedDaemon, fmt.Sprintf("`agentwall stop --pid %d` stops the daemon with all its sessions", owner.PID), row.Name+" runs inside a shared daemon")
	}
	spared := row.Spared
	if !job.ownerStays() {
		job.rows = p.view.RowsWhere(func(other *Row) bool { return slices.Contains(other.Owners, owner) })
		var below []model.Member
		own := p.view.Descendants(owner)
		job.members, below = own.Members, own.Spared
		spared = slices.Concat(spared, below)
		if err := p.checkHostsNoOthers(row, below); err != nil {
			return err
		}
	}
	for _, owned := range job.rows {
		for _, m := range slices.Concat(owned.Processes, owned.Withheld) {
			if m.Of == owner || m.Leftover && job.whole {
				job.members = append(job.members, m)
			}
		}
	}
	p.addStop(job, row, spared)
	return nil
}

// checkHostsNoOthers refuses a daemon whose end would take down sessions that the plan promises to spare.
func (p *stopPlanner) checkHostsNoOthers(row Row, spared []model.Member) error {
	if row.Role != model.Daemon {
		return nil
	}
	hosted := p.view.RowsWhere(func(other *Row) bool {
		return other.Agent == row.Agent && slices.ContainsFunc(spared, func(m model.Member) bool { return slices.Contains(other.Owners, m.Identity) })
	})
	if len(hosted) == 0 {
		return nil
	}
	return refuse(model.CodeSharedDaemon, "stop those first: "+ids(hosted), fmt.Sprintf("%s is a shared daemon, with %s under it", row.Name, units.Count(len(hosted), "session")))
}

func (p *stopPlanner) addStop(job stopJob, row Row, spared []model.Member) {
	listed := map[proc.Identity]bool{}
	job.members = slices.DeleteFunc(job.members, func(m model.Member) bool {
		twice := listed[m.Identity]
		listed[m.Identity] = true
		return twice
	})
	if job.stopper != nil {
		p.add(model.Step{Verb: model.Ask, What: job.stopper.What, Why: job.stopper.Why, Session: row.ID, Key: ownerKey(row.ID, job.owner)})
	}
	for _, m := range job.members {
		step := processStep(model.Signal, m, row.ID)
		if m.Identity == job.owner {
			step.Key, step.Why = ownerKey(row.ID, job.owner), "its owner"
			if row.ID == "" {
				step.Why = "named by --pid"
			}
		}
		// With several sessions in a plan, the title does not say whose a process is.
		if p.Request.Leftovers && len(p.Request.Targets) != 1 || len(p.Request.Targets) > 1 || p.Request.All {
			step.Why = row.Name + ": " + step.Why
		}
		p.add(step)
	}
	if !job.whole && !job.owner.IsZero() {
		p.add(model.Step{Verb: model.Keep, What: "the rest of " + row.Name, Why: "only this owner's tree is stopped", Session: row.ID, Key: oneOfSeveral(job.owner)})
	}
	for _, other := range job.rows {
		if other.ID != row.ID && !other.Lock {
			p.add(model.Step{Verb: model.Note, What: other.Name + " ends too", Why: "it has the same owner", Session: other.ID, Key: ownerKey(other.ID, job.owner)})
		}
	}
	for _, m := range spared {
		if !listed[m.Identity] {
			listed[m.Identity] = true
			step := processStep(model.Spare, m, row.ID)
			step.Key, job.spared = sparedKey(m.Identity), append(job.spared, m)
			p.add(step)
		}
	}
	p.warnOfContainersEnd(job, row)
	p.stops = append(p.stops, job)
}

func ownerKey(row string, owner proc.Identity) model.StepKey {
	return model.StepKey{Kind: model.OwnerKey, Subject: owner.String() + " " + row}
}

func oneOfSeveral(owner proc.Identity) model.StepKey {
	return model.StepKey{Kind: model.OnlyKey, Subject: owner.String()}
}

func processStep(verb model.Verb, m model.Member, row string) model.Step {
	why := m.Why
	if m.Leftover && verb == model.Signal {
		why = "leftover, " + why
	}
	return model.Step{Verb: verb, What: fmt.Sprintf("pid %d %s", m.PID, m.Name), Why: why, Session: row, PID: m.PID}
}
