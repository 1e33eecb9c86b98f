package act

import (
	"cmp"
	"context"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

// stopAction ends a session's process tree, or its leftovers.
type stopAction struct{ planner *stopPlanner }

func init() { register(model.Stop, func() action { return &stopAction{} }) }

func (*stopAction) Traits(request model.Request) Traits {
	grace := cmp.Or(request.Grace, model.DefaultGrace)
	traits := Traits{Past: "stopped", Progress: "TERM, and KILL after " + grace.String()}
	if grace > time.Second {
		traits.Waiting = "Waiting: what is left gets KILL " + grace.String() + " after TERM."
	}
	return traits
}

func (*stopAction) Available(request model.Request, row model.Session) *model.Refusal {
	pid, badPID := requestedPID(request)
	if badPID != nil {
		return badPID
	}
	// A process that is spared for another session's sake is a leftover too, but has no flag.
	mayHaveLeftovers := row.Has(model.Leftovers) || len(row.Spared) > 0
	if pid == 0 && stopsOnlyLeftovers(request, row.Status, mayHaveLeftovers) {
		if row.Has(model.Leftovers) {
			return nil
		}
		return refusal(model.CodeNothingToDo, "`agentwall check` shows its processes", row.Name+" has no known leftovers")
	}
	var first *model.Refusal
	for _, claim := range row.Claims {
		if pid != 0 && claim.PID != pid {
			continue
		}
		objection := whyNoSignal(claim, row.Name)
		if objection == nil {
			return nil
		}
		first = cmp.Or(first, objection)
	}
	return cmp.Or(first, notAnOwner(pid, row.Name))
}

func (a *stopAction) Plan(d *draft) error {
	a.planner = &stopPlanner{draft: d}
	if err := a.planner.planRequest(); err != nil {
		return err
	}
	a.planner.settle()
	d.Title = "stop " + a.planner.object
	acting := slices.DeleteFunc(slices.Clone(d.Steps), func(step model.Step) bool { return !step.Acts() })
	d.Steps = slices.Concat(acting, slices.DeleteFunc(d.Steps, model.Step.Acts))
	return nil
}

func (a *stopAction) Apply(ctx context.Context, fresh *draft, approved model.Plan, _ *Terminal) model.Result {
	p := a.planner
	if objection := p.keepToApproved(approved); objection != nil {
		return Refused(objection)
	}
	if len(p.stops) == 0 {
		result := model.Result{Outcome: model.Done, Summary: "found nothing to stop"}
		result.NameSuspects(fresh.Plan)
		return result
	}
	result := p.runStops(ctx)
	if result.Outcome != model.Done {
		return result
	}
	result.Summary = a.Traits(fresh.Request).Past + " " + p.object + ": " + result.Summary
	endedOneSession := len(p.rows) == 1 && len(p.rows[0].Owners) == 1 && p.stops[0].endsOwner()
	if endedOneSession && p.resumable(p.rows[0]) {
		result.Next = "`agentwall resume " + asTarget(p.rows[0].ID) + "` brings it back"
	}
	return result
}

// requestedPID is the number given with --pid, or 0 if there is none.
func requestedPID(request model.Request) (int, *model.Refusal) {
	if request.PID == nil {
		return 0, nil
	}
	pid, err := proc.ParsePID(*request.PID)
	if err != nil {
		const hint = "check where the number came from: a missing or empty pid file gives such values"
		return 0, refusal(model.CodeBadPID, hint, err.Error())
	}
	return pid, nil
}

// stopsOnlyLeftovers reports that a stop does not look for an owner. A reused pid with no leftovers does look,
// and is refused, since that number is a stranger's.
func stopsOnlyLeftovers(request model.Request, status model.Status, hasLeftovers bool) bool {
	if status == model.Inconclusive {
		return false
	}
	return request.Leftovers || status == model.Stale || status == model.Reused && hasLeftovers
}
