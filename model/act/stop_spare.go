package act

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/bystander"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// suspectsFor is how long after a session's end a stop of all leftovers still looks for its suspects.
const suspectsFor = 24 * time.Hour

// settle finishes a plan that stops anything. Only now is it known which sessions go together,
// and so which of their processes are needed by one that stays.
func (p *stopPlanner) settle() {
	reasons, err := p.spareShared(nil)
	ending := map[int]bool{}
	for _, job := range p.stops {
		for _, m := range job.members {
			ending[m.PID] = true
		}
	}
	for id, why := range reasons {
		for i := range p.Steps {
			if step := &p.Steps[i]; step.Verb == model.Signal && step.PID == id.PID {
				step.Verb, step.Why, step.Key = model.Spare, why, sparedKey(id)
			}
		}
	}
	// One session's boundary can be the owner of another that is stopped with it.
	p.Steps = slices.DeleteFunc(p.Steps, func(s model.Step) bool { return s.Verb == model.Spare && ending[s.PID] })
	notes := append(p.inAgentsReach(ending), p.suspects()...)
	if err != nil {
		notes = append(notes, model.Step{Verb: model.Keep, What: "a server or an ssh master that others use may not be recognised", Why: safetext.Summary(err.Error())})
	}
	at := slices.IndexFunc(p.Steps, func(s model.Step) bool { return s.Verb == model.Launch })
	if at < 0 {
		at = len(p.Steps)
	}
	p.Steps = slices.Insert(p.Steps, at, notes...)
	p.describeProcesses(ending)
}

// inAgentsReach warns of spared processes that are still under an agent that is stopped.
func (p *stopPlanner) inAgentsReach(ending map[int]bool) []model.Step {
	var pids []int
	for _, job := range p.stops {
		for _, m := range job.spared {
			if !job.owner.IsZero() && ending[m.PPID] && p.view.Inspect(job.owner.PID).Agent {
				pids = append(pids, m.PID)
			}
		}
	}
	slices.Sort(pids)
	if len(pids) == 0 {
		return nil
	}
	return []model.Step{{
		Verb: model.Keep, What: "pid " + model.Numbers(slices.Compact(pids)) + " may still end",
		Why: "an exiting agent can end its children",
	}}
}

func sparedKey(id proc.Identity) model.StepKey {
	return model.StepKey{Kind: model.SparedKey, Subject: id.String()}
}

// spareShared takes out of the jobs what others depend on, and what has one of the promised keys, with all under it.
func (p *stopPlanner) spareShared(promised map[model.StepKey]bool) (map[proc.Identity]string, error) {
	var ending bystander.Ending
	reasons := map[proc.Identity]string{}
	for _, job := range p.stops {
		ending.Spared = append(ending.Spared, model.Identities(job.spared)...)
		for _, m := range job.members {
			if promised[sparedKey(m.Identity)] && !m.Owner {
				reasons[m.Identity], ending.Spared = "the plan spared it", append(ending.Spared, m.Identity)
			} else {
				ending.Members = append(ending.Members, m)
			}
		}
	}
	ending.Doomed = p.restOfSessions()
	if promised != nil && len(reasons) == 0 {
		return nil, nil
	}
	more, err := p.Bystanders(p.view.Forest).DependedOn(ending)
	maps.Copy(reasons, more)
	members := map[proc.Identity]bool{}
	for i := range p.stops {
		job := &p.stops[i]
		job.members = slices.DeleteFunc(job.members, func(m model.Member) bool {
			m.Why = reasons[m.Identity]
			if m.Why != "" {
				job.spared = append(job.spared, m)
			}
			members[m.Identity] = m.Why == ""
			return m.Why != ""
		})
	}
	for i := range p.stops {
		p.stops[i].spared = slices.DeleteFunc(p.stops[i].spared, func(m model.Member) bool { return members[m.Identity] })
	}
	p.stops = slices.DeleteFunc(p.stops, func(j stopJob) bool { return j.owner.IsZero() && len(j.members) == 0 })
	return reasons, err
}

// restOfSessions is what stays of the sessions that lose only a part. A server is not spared for its own session.
func (p *stopPlanner) restOfSessions() []proc.Identity {
	rest := map[proc.Identity]bool{}
	for _, job := range p.stops {
		if job.part {
			for _, m := range job.rows[0].Processes {
				rest[m.Identity] = true
			}
		}
	}
	for _, job := range p.stops {
		for _, m := range slices.Concat(job.members, job.spared) {
			delete(rest, m.Identity)
		}
	}
	return slices.Collect(maps.Keys(rest))
}

// suspects are the steps that name what the plan's sessions may have left, and that it cannot tie to them.
func (p *stopPlanner) suspects() (steps []model.Step) {
	rows := p.rows
	if p.Request.Leftovers && len(p.Request.Targets) == 0 {
		rows = slices.DeleteFunc(p.view.AllRows(), func(row Row) bool {
			return row.Outside || p.view.Time.Sub(row.Since.Time) > suspectsFor && !row.Has(model.Leftovers)
		})
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		stopped := slices.ContainsFunc(p.stops, func(j stopJob) bool { return slices.Contains(row.Owners, j.owner) })
		return !stopped && !row.Status.Gone() || p.Request.KeepLeftovers
	})
	if len(rows) == 0 {
		return nil
	}
	for _, suspect := range p.Bystanders(p.view.Forest).Suspects(rows) {
		step := processStep(model.Suspect, suspect.Member, suspect.Row.ID)
		step.Stop = fmt.Sprintf("agentwall stop --pid %d", suspect.PID)
		step.Why = "it detached during a tool call of " + suspect.Row.Name + ", and may be that session's; `" + step.Stop + "` stops it"
		steps = append(steps, step)
	}
	return steps
}

// account adds to a stop's result what it left running, and what it meant to.
func (p *stopPlanner) account(result *model.Result) {
	var lost []int
	spared := 0
	for _, job := range p.stops {
		for _, m := range job.spared {
			step := processStep(model.Spare, m, job.rowID())
			if p.running(m.Identity) {
				spared++
			} else {
				step.Why, lost = "it was sent no signal, but has ended", append(lost, m.PID)
			}
			result.Steps = append(result.Steps, step)
		}
	}
	if spared > 0 {
		result.Summary += fmt.Sprintf(", %d spared", spared)
	}
	slices.Sort(lost)
	if len(lost) > 0 {
		result.Summary += "; pid " + model.Numbers(lost) + " ended too, without a signal from agentwall"
	}
	result.NameSuspects(p.Plan)
}
