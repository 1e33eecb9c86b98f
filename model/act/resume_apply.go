package act

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/model/scan"
	"agentwall/proc/safetext"
)

// applyInTurns brings sessions back one after another. One that fails does not hold up the rest.
func (*resumeAction) applyInTurns(ctx context.Context, c *Core, plan model.Plan, terminal *Terminal) model.Result {
	var results []model.Result
	for _, step := range plan.Steps {
		if step.Verb == model.Launch && ctx.Err() != nil {
			results = append(results, model.Result{Outcome: model.Failed, Summary: step.Session + " was not resumed: interrupted", Hint: "run it again"})
		} else if step.Verb == model.Launch {
			request := plan.Request
			request.All, request.Targets = false, []string{step.Session}
			results = append(results, c.resumeOne(ctx, plan, request, terminal))
		}
	}
	for _, step := range plan.Steps {
		if step.Key.Kind == model.StaysDownKey {
			results = append(results, Refused(&model.Refusal{Code: step.Code, Reason: step.What, Hint: step.Why}))
		}
	}
	return model.SumResults(results)
}

func (c *Core) resumeOne(ctx context.Context, plan model.Plan, request model.Request, terminal *Terminal) model.Result {
	// The lock keeps a second resume out until this one's launch is in the ledger.
	unlock, err := c.Store.Lock(fmt.Sprintf("resume-%x", sha256.Sum256([]byte(request.Targets[0]))), 0)
	if errors.Is(err, history.ErrBusy) {
		return Refused(refusal(model.CodeBusy, "wait for that one to finish", "another resume of this session is under way"))
	}
	if err != nil {
		return Refused(refusal(model.CodeStateFolder, "make the state folder writable", "a second resume could not be kept out: "+err.Error()))
	}
	d := c.draw(request)
	result := d.apply(ctx, plan, terminal)
	unlock()
	result = d.record(result)
	if launched := d.action.(*resumeAction).launched; launched != nil {
		// In the caller's terminal, this lasts until the agent exits.
		launched.Release()
		if !request.Detach {
			result.Summary += "; it has since exited"
		}
	}
	return result
}

func (p *resumePlanner) resume(ctx context.Context, plan model.Plan, terminal *Terminal) (model.Result, Launched) {
	if refusal := p.stopping.keepToApproved(plan); refusal != nil {
		return Refused(refusal), nil
	}
	job := p.resumes[0]
	if !p.Request.Detach && !job.command.Returns && terminal == nil {
		return Refused(refusal(model.CodeNoTerminal, "add --detach for a tmux window", "there is no terminal to resume in")), nil
	}
	start := &launch{draft: p.draft, job: job, terminal: terminal}
	defer start.callOff()
	// Only the old pane's shell can tell whether it has the agent's secrets. It is asked before anything is touched.
	if p.Request.Detach && !job.command.Returns && job.row.Status != model.Live {
		if err := start.inOldPane(ctx); err != nil {
			return Refused(AsRefusal(err)), nil
		}
	}
	result := p.makeWay(ctx, job)
	if result.Outcome != model.Done {
		result.Summary = job.row.Name + " was not resumed: " + result.Summary
		return result, nil
	}
	p.awaitName(ctx, job.row.Conversation.RunName)
	news, err := start.run(ctx)
	step := p.Steps[len(p.Steps)-1]
	if err != nil {
		cause := safetext.Summary(cmp.Or(p.Agents.Named(job.row.Agent).Failure(job.row.Conversation, &locks.Reader{}), err.Error()))
		step.Error, result.Outcome, result.Summary = cause, model.Failed, job.row.Name+" did not come back: "+cause
		result.Hint = "mend the cause and resume again; the conversation is untouched"
		if refusal, ok := errors.AsType[*model.Refusal](err); ok {
			result.Hint = refusal.Hint
		}
		result.Steps = append(result.Steps, step)
		p.keepDown(ctx, job.row)
		return result, nil
	}
	result.Summary, result.Hint = news, start.lostSecrets
	result.NameSuspects(p.Plan)
	p.clearNameless(job.row)
	if start.started != nil {
		result.Next = start.started.WayThere()
	}
	result.Steps = append(result.Steps, step)
	return result, start.started
}

// keepDown is for an agent that ran long enough to be noted before it failed. Its quiet exit must not take the row off the wall.
func (p *resumePlanner) keepDown(ctx context.Context, row Row) {
	if row.State != model.Down {
		return
	}
	// An agent whose window was closed takes a moment to go.
	p.waitWhile(ctx, model.DefaultGrace, func() bool { return p.ownerOf(row.ID).PID != 0 })
	_, _ = p.Ledger.Write(ledger.ResumeFailed{Session: row.ForLedger(), Began: p.view.Time}) // the failure is reported either way
}

// clearNameless takes a dead row that was known only by its pid off the wall, once what seemed to be its session is back.
func (p *resumePlanner) clearNameless(resumed Row) {
	rows := slices.DeleteFunc(slices.Clone(p.view.Rows), func(row Row) bool {
		return row.State != model.Down || row.SessionID != "" || row.Agent != resumed.Agent || row.Conversation.Likely != resumed.SessionID
	})
	_ = p.note(rows, reaped) // at worst the row stays
}

// makeWay stops what the plan named, and retires every claim that is dead after that.
func (p *resumePlanner) makeWay(ctx context.Context, job resumeJob) model.Result {
	result := model.Result{Outcome: model.Done}
	// Once its claims are gone, only the ledger knows the session's folder and profile, and that it is down.
	if job.row.State != "" {
		_, _ = p.Ledger.Write(ledger.ResumeBegan{Session: job.row.ForLedger()}) // the launch reports a ledger that cannot be written
	}
	if len(p.stopping.stops) > 0 {
		result = p.stopping.runStops(ctx)
		if result.Outcome != model.Done {
			return result
		}
		// Stopping takes time and leaves files, so the guards are run again.
		request := p.Request
		request.Replace, request.KeepLeftovers = slices.ContainsFunc(p.stopping.stops, stopJob.ownerStays), true
		view := p.Look(scan.Query{Depth: scan.Fresh})
		again := newResumePlanner(&draft{Core: p.Core, Plan: model.Plan{Request: request}, view: view})
		if err := again.recheckOwners(job.row.ID); err != nil {
			return Refused(AsRefusal(err))
		}
		p.reaping.reaps = again.reaping.reaps
	}
	if len(p.reaping.reaps) == 0 {
		return result
	}
	retired := p.reaping.runReaps("resuming "+job.row.Name, nil)
	retired.Steps = append(result.Steps, retired.Steps...)
	return retired
}

// awaitName gives the run that a session had the time to end its tree, since a resume takes the same name.
func (c *Core) awaitName(ctx context.Context, name string) {
	if name == "" {
		return
	}
	path := agents.RunLockPath(c.Store.Dir(), name)
	old, _ := agents.ReadRunLock(path)
	held := func() bool {
		now, _ := agents.ReadRunLock(path)
		return now.Token != "" && now.Token == old.Token && (c.running(old.Run) || c.running(old.Guardian))
	}
	c.waitWhile(ctx, model.DefaultGrace+killPatience, held)
	if held() {
		return
	}
	// The kernel lock goes just after the file.
	if unlock, err := c.Store.Lock("run-"+name, time.Second); err == nil {
		unlock()
	}
}
