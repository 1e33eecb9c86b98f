package act

import (
	"fmt"
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/units"
)

// stopJob is one tree to end.
type stopJob struct {
	// rows are the sessions that lose their owner or their leftovers.
	rows []Row
	// owner is zero when only leftovers are stopped.
	owner   proc.Identity
	members []model.Member
	// spared are where the tree ends, and what others depend on.
	spared []model.Member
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

func (d *draft) planStop() error {
	pid := 0
	if d.Request.PID != nil {
		var err error
		if pid, err = proc.ParsePID(*d.Request.PID); err != nil {
			return refuse("check where the number came from: a missing or empty pid file gives such values", err.Error())
		}
	}
	switch {
	case len(d.Request.Targets) > 0:
	case pid != 0:
		return d.planStopPID(pid)
	case d.Request.Leftovers:
		for _, row := range d.view.All() {
			if !row.Outside && (row.Has(model.Leftovers) || len(row.Withheld) > 0) {
				d.rows = append(d.rows, row)
				d.stopLeftovers(row)
			}
		}
		d.Title = "stop all leftovers"
		return nil
	}
	targets, err := d.targets(resolve)
	if err != nil {
		return err
	}
	for _, t := range targets {
		d.rows = append(d.rows, t.row)
		if err := d.planStopTarget(t, pid); err != nil {
			return err
		}
	}
	if d.titled("stop"); !slices.ContainsFunc(d.stops, func(j stopJob) bool { return !j.owner.IsZero() }) {
		d.titled("stop the leftovers of")
	} else if pid != 0 && d.rows[0].Has(model.Duplicate) {
		d.titled(fmt.Sprintf("stop pid %d, one owner of", pid))
	}
	return nil
}

func (d *draft) planStopTarget(t target, pid int) error {
	onlyLeftovers := d.Request.Leftovers || t.row.Status.Gone() && (t.row.Has(model.Leftovers) || len(t.row.Withheld) > 0)
	// A stale claim has nothing to stop. A reused one is refused, since its number is a stranger's.
	dead := pid == 0 && t.row.Status == model.Stale
	if pid == 0 && t.row.Status != model.Inconclusive && onlyLeftovers || dead {
		if d.stopLeftovers(t.row); !t.row.Has(model.Leftovers) && len(t.row.Withheld) == 0 {
			d.add(model.Step{Verb: model.Keep, What: t.row.Name, Why: "it has no known leftovers, and " + t.row.Reason, Session: t.row.ID})
		}
		return nil
	}
	owner, err := chooseOwner(t, pid)
	if err != nil {
		return err
	}
	return d.stopOwner(t.row, owner, len(t.row.Owners) == 1)
}

func (d *draft) planStopPID(pid int) error {
	subject := d.scanner.Inspect(pid)
	if err := signallable(pid, subject); err != nil {
		return err
	}
	for _, row := range d.view.Rows {
		// A daemon named by its pid is meant whole, and not as one of its threads.
		if slices.Contains(row.Owners, subject.Identity) && !row.Shared && row.Role != model.Guard {
			d.rows = append(d.rows, row)
			d.titled(fmt.Sprintf("stop pid %d of", pid))
			return d.stopOwner(row, subject.Identity, len(row.Owners) == 1)
		}
	}
	if err := disowned(d.view, subject.Identity); err != nil {
		return err
	}
	d.Title = fmt.Sprintf("stop pid %d (%s)", pid, subject.Name)
	return d.stopOwner(Row{Session: model.Session{Name: subject.Name}}, subject.Identity, true)
}

func (d *draft) stopLeftovers(row Row) {
	job := stopJob{rows: []Row{row}, members: append(row.Leftovers(), row.Withheld...), whole: true}
	if len(job.members) > 0 {
		d.addStop(job, row, row.Spared)
	}
}

// stopOwner plans the end of one owner and its tree, and with whole of the
// row's leftovers too. The row has no id for a process that is no session's.
func (d *draft) stopOwner(row Row, owner proc.Identity, whole bool) error {
	if err := signallable(owner.PID, d.scanner.Inspect(owner.PID)); err != nil {
		return err
	}
	daemon := 0
	if row.Shared {
		daemon = owner.PID
	}
	stopper, err := d.scanner.Agent(row.Agent).Stopper(row.Conversation, daemon, d.scanner.Scope().Home)
	if err != nil {
		return err
	}
	job := stopJob{owner: owner, stopper: stopper, whole: whole, rows: []Row{row}}
	if row.Shared && stopper == nil {
		return refuse(fmt.Sprintf("`agentwall stop --pid %d` stops the daemon with all its sessions", owner.PID), row.Name+" runs inside a shared daemon")
	}
	spared := row.Spared
	if !job.ownerStays() {
		job.rows = slices.DeleteFunc(d.view.All(), func(other Row) bool { return !slices.Contains(other.Owners, owner) })
		var below []model.Member
		job.members, below = d.scanner.Tree([]proc.Identity{owner})
		spared = slices.Concat(spared, below)
		if err := d.hostsOthers(row, below); err != nil {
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
	d.addStop(job, row, spared)
	return nil
}

// hostsOthers refuses a daemon whose end would take down sessions that the plan promises to spare.
func (d *draft) hostsOthers(row Row, spared []model.Member) error {
	if row.Role != model.Daemon {
		return nil
	}
	hosted := slices.DeleteFunc(d.view.All(), func(other Row) bool {
		return other.Agent != row.Agent || !slices.ContainsFunc(spared, func(m model.Member) bool { return slices.Contains(other.Owners, m.Identity) })
	})
	if len(hosted) == 0 {
		return nil
	}
	return refuse("stop those first: "+ids(hosted), fmt.Sprintf("%s is a shared daemon, with %s under it", row.Name, units.Count(len(hosted), "session")))
}

func (d *draft) addStop(job stopJob, row Row, spared []model.Member) {
	listed := map[proc.Identity]bool{}
	job.members = slices.DeleteFunc(job.members, func(m model.Member) bool {
		twice := listed[m.Identity]
		listed[m.Identity] = true
		return twice
	})
	if job.stopper != nil {
		d.add(model.Step{Verb: model.Ask, What: job.stopper.What, Why: job.stopper.Why, Session: row.ID, Key: ownerKey(row.ID, job.owner)})
	}
	for _, m := range job.members {
		step := processStep(model.Signal, m, row.ID)
		if m.Identity == job.owner {
			step.Key, step.Why = ownerKey(row.ID, job.owner), model.Either(row.ID == "", "named by --pid", "its owner")
		}
		// With several sessions in a plan, the title does not say whose a process is.
		if d.Request.Leftovers && len(d.Request.Targets) != 1 || len(d.Request.Targets) > 1 || d.Request.All {
			step.Why = row.Name + ": " + step.Why
		}
		d.add(step)
	}
	if !job.whole && !job.owner.IsZero() {
		d.add(model.Step{Verb: model.Keep, What: "the rest of " + row.Name, Why: "only this owner's tree is stopped", Session: row.ID, Key: oneOfSeveral(job.owner)})
	}
	for _, other := range job.rows {
		if other.ID != row.ID && !other.Lock {
			d.add(model.Step{Verb: model.Note, What: other.Name + " ends too", Why: "it has the same owner", Session: other.ID, Key: ownerKey(other.ID, job.owner)})
		}
	}
	for _, m := range spared {
		if !listed[m.Identity] {
			listed[m.Identity] = true
			step := processStep(model.Spare, m, row.ID)
			step.Key, job.spared = sparedKey(m.Identity), append(job.spared, m)
			d.add(step)
		}
	}
	d.stops = append(d.stops, job)
}

func ownerKey(row string, owner proc.Identity) string { return "owner " + owner.String() + " " + row }

func oneOfSeveral(owner proc.Identity) string { return "only " + owner.String() }

func processStep(verb model.Verb, m model.Member, row string) model.Step {
	why := m.Why
	if m.Leftover && verb == model.Signal {
		why = "leftover, " + why
	}
	return model.Step{Verb: verb, What: fmt.Sprintf("pid %d %s", m.PID, m.Name), Why: why, Session: row, PID: m.PID}
}
