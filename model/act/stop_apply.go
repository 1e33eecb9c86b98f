package act

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/proc/safetext"
)

// askPatience bounds an agent's own stop command or request.
const askPatience = 20 * time.Second

var stopVerbs = []model.Verb{model.Signal, model.Ask, model.Note}

// keepToApproved keeps the jobs that the plan named, and refuses an owner that it did not.
func (p *stopPlanner) keepToApproved(plan model.Plan) *model.Refusal {
	named := keys(plan, append(stopVerbs, model.Keep)...)
	for key := range keys(p.Plan, stopVerbs...) {
		if !named[key] {
			return changed("another process owns the session now, or its owner has another session")
		}
	}
	// Another owner that died meanwhile left processes that the plan did not show.
	for i := range p.stops {
		if job := &p.stops[i]; named[oneOfSeveral(job.owner)] {
			job.whole = false
			job.members = slices.DeleteFunc(job.members, func(m model.Member) bool { return m.Of != job.owner })
		}
	}
	// What the plan spared stays spared, even if its client has hung up since.
	_, _ = p.spareShared(keys(plan, model.Spare))
	p.stops = slices.DeleteFunc(p.stops, func(j stopJob) bool {
		// An owner that died meanwhile leaves what the plan named under it.
		signalsRow := func(s model.Step) bool { return s.Verb == model.Signal && s.Session == j.rows[0].ID }
		return j.owner.IsZero() && !slices.ContainsFunc(plan.Steps, signalsRow)
	})
	return nil
}

func (p *stopPlanner) resumable(row Row) bool {
	if row.Lock || row.SessionID == "" {
		return false
	}
	_, err := p.Agents.Named(row.Agent).Resume(row.Conversation, p.Scope.Home, &locks.Reader{})
	return err == nil
}

// runStops ends every job's tree within one grace period.
func (p *stopPlanner) runStops(ctx context.Context) model.Result {
	grace := cmp.Or(p.Request.Grace, model.DefaultGrace)
	// The ledger must say so first, or a watcher would report a death.
	_ = p.Record(p.view)
	defer p.holdStopLease()()
	k := newKiller(p.Core, p.view, p.stops)
	var steps []model.Step
	for _, job := range p.stops {
		if job.stopper == nil {
			continue
		}
		step := model.Step{Verb: model.Ask, What: job.stopper.What, Why: job.stopper.Why, Session: job.rows[0].ID}
		if err := p.ask(ctx, job); err != nil {
			step.Error = safetext.Summary(err.Error())
			return model.Result{
				Outcome: model.Failed, Summary: step.What + " failed: " + step.Error, Hint: "no signal was sent", Steps: append(steps, step),
			}
		}
		steps = append(steps, step)
		if !job.ownerStays() {
			k.await(ctx, job.owner, grace)
		}
	}
	k.run(ctx, grace)
	result := k.result()
	result.Steps = append(steps, result.Steps...)
	if len(k.order) == 0 {
		result.Summary = "it had no process of its own to end"
	}
	if result.Outcome == model.Done && len(p.stops) == 1 && p.stops[0].ownerStays() {
		result.Summary = "its turn and commands have ended; it stays open in its daemon until you quit its terminal"
	}
	p.account(&result)
	return result
}

func (p *stopPlanner) ask(ctx context.Context, job stopJob) error {
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	if job.stopper.Request != nil {
		return job.stopper.Request(ctx)
	}
	command, err := p.prepare(*job.stopper.Command)
	if err != nil {
		return err
	}
	return runApart(ctx, command)
}

// recordOwners writes one transition for each conversation whose owner the jobs end. A stop does not depend on the ledger.
func (p *stopPlanner) recordOwners(transition func(ledger.StopBegan) ledger.Transition) {
	var transitions []ledger.Transition
	for _, job := range p.stops {
		for _, row := range job.rows {
			if job.endsOwner() && !row.Lock && !row.Outside {
				transitions = append(transitions, transition(ledger.StopBegan{Session: row.ForLedger(), Owner: job.owner}))
			}
		}
	}
	_, _ = p.Ledger.Write(transitions...)
}

// holdStopLease tells the ledger of the stop, and keeps telling it until release is called.
func (p *stopPlanner) holdStopLease() (release func()) {
	began := func(t ledger.StopBegan) ledger.Transition { return t }
	p.recordOwners(began)
	ctx, cancel := context.WithCancel(context.Background())
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause(ctx, ledger.StopLeaseTime/3) {
			p.recordOwners(began)
		}
	})
	return func() {
		cancel()
		renewing.Wait()
		p.recordOwners(func(t ledger.StopBegan) ledger.Transition { return ledger.StopEnded(t) })
	}
}
