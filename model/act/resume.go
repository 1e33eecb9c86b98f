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
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// resumeAction brings a conversation back, in its folder and with its flags.
type resumeAction struct{}

func init() { register(model.Resume, func() action { return &resumeAction{} }) }

func (*resumeAction) Traits(request model.Request) Traits {
	return Traits{Past: "resumed", TakesTerminal: true, CatchUp: request.All}
}

func (*resumeAction) Available(request model.Request, row model.Session) *model.Refusal {
	switch {
	case row.Lock:
		return refusal(model.CodeNoConversation, "reap removes a dead one", row.Name+" is a lock, with no conversation to resume")
	case row.NoResume:
		return cannotResume(model.CodeUnsupported, "start it again yourself", row.Name, row.Agent+" has no way to resume a session")
	case row.SessionID == "":
		hint := "name its session id: `agentwall resume ID`"
		if row.LikelySessionID != "" {
			hint = "going by its folder and times, it is `agentwall resume " + row.LikelySessionID + "`"
		}
		return refusal(model.CodeUnknownSession, hint, "nothing says which conversation "+row.Name+" had")
	}
	for _, claim := range row.Claims {
		if objection := whyStillOwned(request, row, claim); objection != nil {
			return objection
		}
	}
	return nil
}

// whyStillOwned refuses a resume for a claim that may have an owner, unless the request replaces a live one.
func whyStillOwned(request model.Request, row model.Session, c model.Claim) *model.Refusal {
	switch {
	case c.Status == model.Inconclusive:
		return refusal(model.CodeInconclusive, forceHint(c.Path), row.Name+" may still have an owner: "+c.Reason)
	case request.Replace:
		return nil
	case c.Kind == model.LaunchClaim:
		return refusal(model.CodeLive, "wait for it, or add --replace to stop it and start again", row.Name+" is live: "+c.Reason)
	case c.Status == model.Live:
		hint := "two agents on one conversation corrupt it; `agentwall resume " + asTarget(row.ID) + " --replace` stops this one first"
		return refusal(model.CodeLive, hint, row.Name+" is live: "+c.Reason)
	}
	return nil
}

func cannotResume(code model.Code, hint, name, cause string) *model.Refusal {
	return &model.Refusal{Code: code, Reason: name + " cannot be resumed: " + cause, Hint: hint, Cause: cause}
}

// applyResumes brings sessions back one after another. One that fails does not hold up the rest.
func (c *Core) applyResumes(ctx context.Context, plan model.Plan, terminal *Terminal) model.Result {
	var results []model.Result
	for _, step := range plan.Steps {
		if step.Verb == model.Launch && ctx.Err() != nil {
			results = append(results, model.Result{Outcome: model.Failed, Summary: step.Session + " was not resumed: interrupted", Hint: "run it again"})
		} else if step.Verb == model.Launch {
			request := plan.Request
			request.All, request.Targets = false, []string{step.Session}
			results = append(results, c.applyResume(ctx, plan, request, terminal))
		}
	}
	for _, step := range plan.Steps {
		if step.Key == staysDown {
			results = append(results, Refused(&model.Refusal{Reason: step.What, Hint: step.Why}))
		}
	}
	return model.SumResults(results)
}

func (c *Core) applyResume(ctx context.Context, plan model.Plan, request model.Request, terminal *Terminal) model.Result {
	// It keeps a second resume out until this one's launch is in the ledger.
	unlock, err := c.store.Lock(fmt.Sprintf("resume-%x", sha256.Sum256([]byte(request.Targets[0]))), 0)
	if errors.Is(err, history.ErrBusy) {
		return Refused(&model.Refusal{Reason: "another resume of this session is under way", Hint: "wait for that one to finish"})
	}
	if err != nil {
		return Refused(&model.Refusal{Reason: "a second resume could not be kept out: " + safetext.Clean(err.Error()), Hint: "make the state folder writable"})
	}
	d := c.draw(request)
	result, launched := d.resume(ctx, plan, terminal)
	unlock()
	result = d.record(result)
	if launched != nil {
		launched.Release()
		if _, ended := launched.Ended(); ended && result.Outcome == model.Done && !request.Detach {
			result.Summary += "; it has since exited"
		}
	}
	return result
}

func (d *draft) resume(ctx context.Context, plan model.Plan, terminal *Terminal) (model.Result, Launched) {
	if d.Refusal != nil {
		return Refused(changed(d.Refusal.Reason)), nil
	}
	if refusal := d.sameStops(plan); refusal != nil {
		return Refused(refusal), nil
	}
	job := d.resumes[0]
	if !d.Request.Detach && !job.command.Returns && terminal == nil {
		return Refused(&model.Refusal{Reason: "there is no terminal to resume in", Hint: "add --detach for a tmux window"}), nil
	}
	start := &launch{draft: d, job: job, terminal: terminal}
	defer start.callOff()
	// Only the old pane's shell can tell whether it has the agent's secrets. It is asked before anything is touched.
	if d.Request.Detach && !job.command.Returns && job.row.Status != model.Live {
		if err := start.inOldPane(ctx); err != nil {
			return Refused(AsRefusal(err)), nil
		}
	}
	result := d.makeWay(ctx, job)
	if result.Outcome != model.Done {
		result.Summary = job.row.Name + " was not resumed: " + result.Summary
		return result, nil
	}
	d.awaitName(ctx, job.row.Conversation.RunName)
	news, err := start.run(ctx)
	step := d.Steps[len(d.Steps)-1]
	if err != nil {
		cause := safetext.Summary(cmp.Or(d.scanner.Agent(job.row.Agent).Failure(job.row.Conversation, &locks.Reader{}), err.Error()))
		step.Error, result.Outcome, result.Summary = cause, model.Failed, job.row.Name+" did not come back: "+cause
		result.Hint = "mend the cause and resume again; the conversation is untouched"
		if refusal, ok := errors.AsType[*model.Refusal](err); ok {
			result.Hint = refusal.Hint
		}
		result.Steps = append(result.Steps, step)
		d.keepDown(ctx, job.row)
		return result, nil
	}
	result.Summary, result.Hint = news, start.lostSecrets
	result.NameSuspects(d.Plan)
	d.clearNameless(job.row)
	if start.launched != nil {
		result.Next = start.launched.WayThere()
	}
	result.Steps = append(result.Steps, step)
	return result, start.launched
}

// keepDown is for an agent that ran long enough to be noted before it failed. Its quiet exit must not take the row off the wall.
func (d *draft) keepDown(ctx context.Context, row Row) {
	if row.State != model.Down {
		return
	}
	// One whose window was closed takes a moment to go.
	for deadline := time.Now().Add(model.DefaultGrace); time.Now().Before(deadline); {
		if d.ownerOf(row.ID).PID == 0 || !pause(ctx, stopPoll) {
			break
		}
	}
	_ = d.amend([]Row{row}, func(record *model.Record, _ Row) { // the failure is reported either way
		if record.Seen.Before(d.view.Time.Time) || slices.ContainsFunc(record.Owners, proc.Running) {
			return
		}
		record.Name, record.Ending = row.Name, cmp.Or(record.Ending, &model.Ending{Time: model.At(time.Now())})
		record.Ending.Cut = "its resume failed"
	})
}

// clearNameless takes a dead row that was known only by its pid off the wall, once what seemed to be its session is back.
func (d *draft) clearNameless(resumed Row) {
	rows := slices.DeleteFunc(slices.Clone(d.view.Rows), func(row Row) bool {
		return row.State != model.Down || row.SessionID != "" || row.Agent != resumed.Agent || row.Conversation.Likely != resumed.SessionID
	})
	_ = d.amend(rows, clearRecord) // at worst the row stays
}

// makeWay stops what the plan named, and retires every claim that is dead after that.
func (d *draft) makeWay(ctx context.Context, job resumeJob) model.Result {
	result := model.Result{Outcome: model.Done}
	// Once its claims are gone, only the ledger knows the session's folder and profile, and that it is down.
	if job.row.State != "" {
		_ = d.amend([]Row{job.row}, func(record *model.Record, row Row) {
			if row.State == model.Down && len(record.Owners) == 0 && record.Ending == nil {
				record.Ending = &model.Ending{Time: row.Since, ClaimLeft: true, Logged: true}
			}
		})
	}
	if len(d.stops) > 0 {
		if result = d.runStops(ctx); result.Outcome != model.Done {
			return result
		}
		// Stopping takes time and leaves files, so the guards are run again.
		request := d.Request
		request.Replace, request.KeepLeftovers = slices.ContainsFunc(d.stops, stopJob.ownerStays), true
		again := &draft{Core: d.Core, Plan: model.Plan{Request: request}, view: d.scanner.Scan(scan.Query{Depth: scan.Fresh, Bare: true})}
		if err := again.recheckOwners(job.row.ID); err != nil {
			return Refused(AsRefusal(err))
		}
		d.reaps = again.reaps
	}
	if len(d.reaps) == 0 {
		return result
	}
	retired := d.runReaps("resuming " + job.row.Name)
	retired.Steps = append(result.Steps, retired.Steps...)
	return retired
}
