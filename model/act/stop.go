package act

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// stopAction ends a session's process tree, or its leftovers.
type stopAction struct{}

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

// askPatience bounds an agent's own stop command or request.
const askPatience = 20 * time.Second

var stopVerbs = []model.Verb{model.Signal, model.Ask, model.Note}

// sameStops keeps the jobs that the plan named, and refuses an owner that it did not.
func (d *draft) sameStops(plan model.Plan) *model.Refusal {
	named := keys(plan, append(stopVerbs, model.Keep)...)
	for key := range keys(d.Plan, stopVerbs...) {
		if !named[key] && strings.HasPrefix(key, "owner ") {
			return changed("another process owns the session now, or its owner has another session")
		}
	}
	// A twin that died meanwhile left processes that the plan did not show.
	for i := range d.stops {
		if job := &d.stops[i]; !job.owner.IsZero() && named[oneOfSeveral(job.owner)] {
			job.whole, job.members = false, slices.DeleteFunc(job.members, func(m model.Member) bool { return m.Leftover && m.Of != job.owner })
		}
	}
	// What the plan spared stays spared, even if its client has hung up since.
	_, _ = d.spareShared(keys(plan, model.Spare))
	d.stops = slices.DeleteFunc(d.stops, func(j stopJob) bool {
		// An owner that died meanwhile leaves what the plan named under it.
		return j.owner.IsZero() && !slices.ContainsFunc(plan.Steps, func(s model.Step) bool { return s.Verb == model.Signal && s.Session == j.rows[0].ID })
	})
	return nil
}

func (d *draft) applyStop(ctx context.Context, plan model.Plan) model.Result {
	if refusal := d.sameStops(plan); refusal != nil {
		return Refused(refusal)
	}
	if len(d.stops) == 0 {
		result := model.Result{Outcome: model.Done, Summary: "found nothing to stop"}
		result.NameSuspects(d.Plan)
		return result
	}
	result := d.runStops(ctx)
	if result.Outcome == model.Done {
		result.Summary = strings.Replace(d.Title, "stop", "stopped", 1) + ": " + result.Summary
		if job := d.stops[0]; len(d.rows) == 1 && len(d.rows[0].Owners) == 1 && !job.owner.IsZero() && !job.ownerStays() && d.resumable(d.rows[0]) {
			result.Next = "`agentwall resume " + asTarget(d.rows[0].ID) + "` brings it back"
		}
	}
	return result
}

func (d *draft) resumable(row Row) bool {
	if row.Lock || row.SessionID == "" {
		return false
	}
	_, err := d.scanner.Agent(row.Agent).Resume(row.Conversation, d.scanner.Scope().Home, &locks.Reader{})
	return err == nil
}

// runStops ends every job's tree within one grace period.
func (d *draft) runStops(ctx context.Context) model.Result {
	grace := cmp.Or(d.Request.Grace, model.DefaultGrace)
	// The ledger must say so first, or a watcher would report a death. A stop does not depend on it.
	_ = d.scanner.Remember()
	d.markStopped(true)
	k := newKiller(d.Core, d.stops)
	var steps []model.Step
	for _, job := range d.stops {
		if job.stopper == nil {
			continue
		}
		step := model.Step{Verb: model.Ask, What: job.stopper.What, Why: job.stopper.Why, Session: job.rows[0].ID}
		if err := d.ask(ctx, job); err != nil {
			step.Error = safetext.Summary(err.Error())
			d.markStopped(false)
			return model.Result{Outcome: model.Failed, Summary: step.What + " failed: " + step.Error, Hint: "no signal was sent", Steps: append(steps, step)}
		}
		steps = append(steps, step)
		if !job.ownerStays() {
			k.await(ctx, job.owner, grace)
		}
	}
	k.run(ctx, grace)
	result := k.result()
	if result.Steps = append(steps, result.Steps...); result.Outcome != model.Done {
		d.markStopped(false)
	}
	if len(k.order) == 0 {
		result.Summary = "it had no process of its own to end"
	}
	if result.Outcome == model.Done && len(d.stops) == 1 && d.stops[0].ownerStays() {
		result.Summary = "its turn and commands have ended; it stays open in its daemon until you quit its terminal"
	}
	d.account(&result)
	return result
}

func (d *draft) ask(ctx context.Context, job stopJob) error {
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	if job.stopper.Request != nil {
		return job.stopper.Request(ctx)
	}
	command, err := d.prepare(*job.stopper.Command)
	if err != nil {
		return err
	}
	return runApart(ctx, command)
}

// markStopped notes the owners that we set out to end, or takes that back for those that live on.
func (d *draft) markStopped(stopping bool) {
	for _, job := range d.stops {
		if job.owner.IsZero() || job.ownerStays() || !stopping && !proc.Running(job.owner) {
			continue
		}
		rows := slices.DeleteFunc(slices.Clone(job.rows), func(row Row) bool { return row.Lock || row.Outside })
		_ = d.amend(rows, func(record *model.Record, _ Row) {
			record.Stopped = slices.DeleteFunc(record.Stopped, func(id proc.Identity) bool { return id == job.owner })
			if stopping {
				record.Stopped = append(record.Stopped, job.owner)
			}
		})
	}
}
