package act

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// suspectsFor is how long after a session's end a stop of all leftovers still looks for its suspects.
const suspectsFor = 24 * time.Hour

// settleStops finishes a plan that stops anything. Only now is it known which sessions go together,
// and so which of their processes are needed by one that stays.
func (d *draft) settleStops() {
	if d.Request.Action != model.Stop && d.Request.Action != model.Resume {
		return
	}
	reasons, err := d.spareShared(nil)
	ending := map[int]bool{}
	for _, job := range d.stops {
		for _, m := range job.members {
			ending[m.PID] = true
		}
	}
	for id, why := range reasons {
		for i := range d.Steps {
			if step := &d.Steps[i]; step.Verb == model.Signal && step.PID == id.PID {
				step.Verb, step.Why, step.Key = model.Spare, why, sparedKey(id)
			}
		}
	}
	// One session's boundary can be the owner of another that is stopped with it.
	d.Steps = slices.DeleteFunc(d.Steps, func(s model.Step) bool { return s.Verb == model.Spare && ending[s.PID] })
	if d.Request.Action == model.Stop {
		acting := slices.DeleteFunc(slices.Clone(d.Steps), func(s model.Step) bool { return !s.Acts() })
		d.Steps = slices.Concat(acting, slices.DeleteFunc(d.Steps, model.Step.Acts))
	}
	notes := append(d.inAgentsReach(ending), d.suspects()...)
	if err != nil {
		notes = append(notes, model.Step{Verb: model.Keep, What: "a server or an ssh master that others use may not be recognised", Why: safetext.Summary(err.Error())})
	}
	at := slices.IndexFunc(d.Steps, func(s model.Step) bool { return s.Verb == model.Launch })
	if at < 0 {
		at = len(d.Steps)
	}
	d.Steps = slices.Insert(d.Steps, at, notes...)
	d.describeProcesses(ending)
}

// inAgentsReach warns of spared processes that are still under an agent that is stopped.
func (d *draft) inAgentsReach(ending map[int]bool) []model.Step {
	var pids []int
	for _, job := range d.stops {
		for _, m := range job.spared {
			if !job.owner.IsZero() && ending[m.PPID] && d.scanner.Inspect(job.owner.PID).Agent {
				pids = append(pids, m.PID)
			}
		}
	}
	if slices.Sort(pids); len(pids) == 0 {
		return nil
	}
	return []model.Step{{
		Verb: model.Keep, What: "pid " + model.Numbers(slices.Compact(pids)) + " may still end",
		Why: "an exiting agent can end its children",
	}}
}

func sparedKey(id proc.Identity) string { return "spared " + id.String() }

// spareShared takes out of the jobs what others depend on, and what has one of the promised keys, with all under it.
func (d *draft) spareShared(promised map[string]bool) (map[proc.Identity]string, error) {
	var ending scan.Ending
	reasons := map[proc.Identity]string{}
	for _, job := range d.stops {
		ending.Spared = append(ending.Spared, model.Identities(job.spared)...)
		for _, m := range job.members {
			if promised[sparedKey(m.Identity)] && !m.Owner {
				reasons[m.Identity], ending.Spared = "the plan spared it", append(ending.Spared, m.Identity)
			} else {
				ending.Members = append(ending.Members, m)
			}
		}
	}
	if promised != nil && len(reasons) == 0 {
		return nil, nil
	}
	more, err := d.scanner.DependedOn(ending)
	maps.Copy(reasons, more)
	members := map[proc.Identity]bool{}
	for i := range d.stops {
		job := &d.stops[i]
		job.members = slices.DeleteFunc(job.members, func(m model.Member) bool {
			if m.Why = reasons[m.Identity]; m.Why != "" {
				job.spared = append(job.spared, m)
			}
			members[m.Identity] = m.Why == ""
			return m.Why != ""
		})
	}
	for i := range d.stops {
		d.stops[i].spared = slices.DeleteFunc(d.stops[i].spared, func(m model.Member) bool { return members[m.Identity] })
	}
	d.stops = slices.DeleteFunc(d.stops, func(j stopJob) bool { return j.owner.IsZero() && len(j.members) == 0 })
	return reasons, err
}

// suspects are the steps that name what the plan's sessions may have left, and that it cannot tie to them.
func (d *draft) suspects() (steps []model.Step) {
	rows := d.rows
	if d.Request.Leftovers && len(d.Request.Targets) == 0 {
		rows = slices.DeleteFunc(d.view.All(), func(row Row) bool {
			return row.Outside || d.view.Time.Sub(row.Since.Time) > suspectsFor && !row.Has(model.Leftovers)
		})
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		stopped := slices.ContainsFunc(d.stops, func(j stopJob) bool { return slices.Contains(row.Owners, j.owner) })
		return !stopped && !row.Status.Gone() || d.Request.KeepLeftovers
	})
	if len(rows) == 0 {
		return nil
	}
	for _, suspect := range d.scanner.Suspects(rows) {
		step := processStep(model.Suspect, suspect.Member, suspect.Row.ID)
		step.Stop = fmt.Sprintf("agentwall stop --pid %d", suspect.PID)
		step.Why = "it detached during a tool call of " + suspect.Row.Name + ", and may be that session's; `" + step.Stop + "` stops it"
		steps = append(steps, step)
	}
	return steps
}

// account adds to a stop's result what it left running, and what it meant to.
func (d *draft) account(result *model.Result) {
	var lost []int
	for _, job := range d.stops {
		for _, m := range job.spared {
			step := processStep(model.Spare, m, job.rowID())
			if !proc.Running(m.Identity) {
				step.Why, lost = "it was sent no signal, but has ended", append(lost, m.PID)
			}
			result.Steps = append(result.Steps, step)
		}
	}
	if spared := len(slices.DeleteFunc(slices.Clone(result.Steps), func(s model.Step) bool { return s.Verb != model.Spare })) - len(lost); spared > 0 {
		result.Summary += fmt.Sprintf(", %d spared", spared)
	}
	if slices.Sort(lost); len(lost) > 0 {
		result.Summary += "; pid " + model.Numbers(lost) + " ended too, without a signal from agentwall"
	}
	result.NameSuspects(d.Plan)
}
