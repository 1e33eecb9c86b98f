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
)

const (
	resumePoll = 100 * time.Millisecond
	// An owner counts as back once it has held its claim for steadyClaim, or with no claim has run for steadyProcess.
	steadyClaim   = 500 * time.Millisecond
	steadyProcess = 4 * time.Second
	// resumePatience is how long an agent may take to claim its session.
	resumePatience = 20 * time.Second
	// daemonPatience covers the longest that a daemon's own resume command waits.
	daemonPatience = 125 * time.Second
)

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
	total := model.SumResults(results)
	if skipped := len(slices.DeleteFunc(slices.Clone(plan.Steps), func(s model.Step) bool { return s.Key != staysDown })); skipped > 0 {
		total.Summary = model.Count(skipped, "session") + " cannot be resumed; " + total.Summary
	}
	return total
}

func (c *Core) applyResume(ctx context.Context, plan model.Plan, request model.Request, terminal *Terminal) model.Result {
	// Held until the new owner is live, so that a second resume either waits for none or sees it.
	unlock, err := c.store.Lock(fmt.Sprintf("resume-%x", sha256.Sum256([]byte(request.Targets[0]))), 0)
	if errors.Is(err, history.ErrBusy) {
		return Refused(&model.Refusal{Reason: "another resume of this session is under way", Hint: "wait for that one to finish"})
	}
	if err != nil {
		return Refused(&model.Refusal{Reason: "a second resume could not be kept out: " + model.Clean(err.Error()), Hint: "make the state folder writable"})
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
	launcher := d.Detached
	if !d.Request.Detach && !job.command.Returns {
		if terminal == nil {
			return Refused(&model.Refusal{Reason: "there is no terminal to resume in", Hint: "add --detach for a tmux window"}), nil
		}
		launcher = terminal
	}
	result := d.makeWay(ctx, job)
	if result.Outcome != model.Done {
		result.Summary = job.row.Name + " was not resumed: " + result.Summary
		return result, nil
	}
	d.awaitName(ctx, job.row.Conversation.RunName)
	launched, where, err := d.launch(ctx, launcher, job)
	step := d.Steps[len(d.Steps)-1]
	if err != nil {
		cause := cmp.Or(d.scanner.Agent(job.row.Agent).Failure(job.row.Conversation, &locks.Reader{}), model.Summary(err.Error()))
		step.Error, result.Outcome, result.Summary = cause, model.Failed, job.row.Name+" did not come back: "+cause
		result.Hint = "mend the cause and resume again; the conversation is untouched"
		d.keepDown(ctx, job.row, launched == nil)
	} else {
		result.Summary = "resumed " + job.row.Name + where
		d.clearNameless(job.row)
		if launched != nil {
			result.Next = launched.WayThere()
		}
	}
	result.Steps = append(result.Steps, step)
	return result, launched
}

// keepDown is for an agent that ran long enough to be noted before it failed. Its quiet exit must not take the row off the wall.
func (d *draft) keepDown(ctx context.Context, row model.Session, ending bool) {
	if row.State != model.Down {
		return
	}
	// One whose window was closed takes a moment to go.
	for deadline := time.Now().Add(model.DefaultGrace); ending && time.Now().Before(deadline); {
		if pid, _ := d.ownerOf(row.ID); pid == 0 || !pause(ctx, stopPoll) {
			break
		}
	}
	_ = d.amend([]model.Session{row}, func(record *model.Record, _ model.Session) { // the failure is reported either way
		if record.Seen.Before(d.view.Time.Time) || slices.ContainsFunc(record.Owners, proc.Running) {
			return
		}
		record.Name, record.Ending = row.Name, cmp.Or(record.Ending, &model.Ending{Time: model.At(time.Now())})
		record.Ending.Cut = "its resume failed"
	})
}

// clearNameless takes a dead row that was known only by its pid off the wall, once what seemed to be its session is back.
func (d *draft) clearNameless(resumed model.Session) {
	rows := slices.DeleteFunc(slices.Clone(d.view.Sessions), func(row model.Session) bool {
		return row.State != model.Down || row.SessionID != "" || row.Agent != resumed.Agent || row.Conversation.Likely != resumed.SessionID
	})
	_ = d.amend(rows, clearRecord) // at worst the row stays
}

// makeWay stops what the plan named, and retires every claim that is dead after that.
func (d *draft) makeWay(ctx context.Context, job resumeJob) model.Result {
	result := model.Result{Outcome: model.Done}
	// Once its claims are gone, only the ledger knows the session's folder and profile, and that it is down.
	if job.row.State != "" {
		_ = d.amend([]model.Session{job.row}, func(record *model.Record, row model.Session) {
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
		again := d.draw(request)
		if again.Refusal != nil {
			return Refused(again.Refusal)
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

// launch starts the agent, and waits until its owner is live or it has failed.
func (d *draft) launch(ctx context.Context, launcher Launcher, job resumeJob) (launched Launched, where string, err error) {
	if job.command.Returns {
		ctx, cancel := context.WithTimeout(ctx, daemonPatience)
		defer cancel()
		// A daemon's client can report failure after the session has started.
		err = runApart(ctx, job.command)
		gaveUp := err != nil && d.scanner.Agent(job.row.Agent).Failure(job.row.Conversation, &locks.Reader{}) != ""
		if pid, _ := d.ownerOf(job.row.ID); pid != 0 && !gaveUp {
			return nil, fmt.Sprintf(" as pid %d", pid), nil
		}
		return nil, "", cmp.Or(err, errors.New("its command succeeded, but no owner appeared"))
	}
	if launched, err = launcher.Launch(job.row.Name, job.command); err != nil {
		return nil, "", err
	}
	silent := job.command.Silent || !d.scanner.Agent(job.row.Agent).Traits().WritesClaims
	began := time.Now()
	for claimed := began; ; {
		cause, ended := launched.Ended()
		if ended {
			// A person can quit an agent in their own terminal sooner than we count it as steady.
			if launched.Close(); cause == quitCleanly && where != "" {
				return nil, where, nil
			}
			return nil, "", errors.New(cause)
		}
		pid, filed := d.ownerOf(job.row.ID)
		if !filed {
			claimed = time.Now()
		}
		if pid != 0 {
			where = fmt.Sprintf(" in %s, as pid %d", launched.Where(), pid)
		}
		switch late := time.Since(began) > resumePatience || !pause(ctx, resumePoll); {
		case filed && time.Since(claimed) > steadyClaim, pid != 0 && silent && time.Since(began) > steadyProcess:
			_ = d.scanner.Remember() // the next scan by anyone would do the same
			return launched, where, nil
		case late && pid != 0:
			return launched, where + "; it has not claimed the session yet, and may be asking something", nil
		case late:
			return launched, "", fmt.Errorf("it runs in %s, but no owner has appeared: %s", launched.Where(), launched.LastWords())
		}
	}
}

// ownerOf is a row's living owner, and whether a file says so.
func (d *draft) ownerOf(id string) (pid int, filed bool) {
	for _, row := range d.scanner.Scan(scan.Query{Bare: true}).Sessions {
		if row.ID == id && len(row.Owners) > 0 {
			return row.Owners[0].PID, row.Filed()
		}
	}
	return 0, false
}
