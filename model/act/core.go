// Package act is the one core behind every action. Plan says what would be
// touched and spared, or refuses; Apply looks again, refuses if the target has
// changed, acts, verifies and records. Every guard lives here, so the
// dashboard, the commands and remote callers cannot differ.
package act

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// maxLoggedSteps keeps one sweep of thousands of files from filling the history.
const maxLoggedSteps = 200

// Core plans and applies actions within one scanner's scope. It is safe for concurrent use.
type Core struct {
	scanner *scan.Scanner
	store   *history.Store

	// Signal delivers a signal. Tests put a recorder here.
	Signal func(proc.Identity, syscall.Signal) error
	// Detached starts a resumed agent away from the caller's terminal.
	Detached Launcher
	// Starter is the command that calls starter.Main with the argument that is added to it. Empty, it is our own program.
	Starter []string
}

// New returns a core that signals for real and resumes in tmux.
func New(scanner *scan.Scanner, store *history.Store) *Core {
	return &Core{scanner: scanner, store: store, Signal: proc.Signal, Detached: tmuxLauncher{}}
}

// Terminal is the caller's terminal, for a resume that takes it over.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
}

// draft is a plan with the work behind its steps. The work never leaves this
// package: Apply draws up its own, and only compares it with the plan it is given.
type draft struct {
	model.Plan
	*Core
	view *scan.View

	stops   []stopJob
	reaps   []reapJob
	resumes []resumeJob
	// rows are the sessions that the plan is about.
	rows []Row
}

func refuse(hint, reason string) error { return &model.Refusal{Reason: reason, Hint: hint} }

// AsRefusal gives any error a hint.
func AsRefusal(err error) *model.Refusal {
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		return refusal
	}
	if obstacle, ok := errors.AsType[*agents.Obstacle](err); ok {
		return &model.Refusal{Reason: safetext.Clean(obstacle.Reason), Hint: safetext.Clean(obstacle.Hint)}
	}
	return &model.Refusal{Reason: safetext.Clean(err.Error()), Hint: "`agentwall doctor` shows what can and cannot be read"}
}

// Plan works out what a request would do. It changes nothing.
func (c *Core) Plan(request model.Request) model.Plan { return c.draw(request).Plan }

func (c *Core) draw(request model.Request) *draft {
	d := &draft{Core: c, Plan: model.Plan{Request: request, Title: string(request.Action), Steps: []model.Step{}}}
	d.view = c.scanner.Scan(scan.Query{Depth: scan.Fresh, Paths: pathsIn(request.Targets), Bare: true})
	planners := map[model.Action]func() error{
		model.Stop: d.planStop, model.Reap: d.planReap, model.Undo: d.planUndo, model.Resume: d.planResume,
		model.Pin: d.planNote, model.Unpin: d.planNote, model.Dismiss: d.planNote,
	}
	err := refuse("upgrade agentwall on this host", fmt.Sprintf("there is no action %q", request.Action))
	if plan, ok := planners[request.Action]; ok {
		err = plan()
	}
	if err != nil {
		d.Refusal, d.Steps = AsRefusal(err), []model.Step{}
	} else {
		d.settleStops()
	}
	return d
}

func (d *draft) add(step model.Step) { d.Steps = append(d.Steps, step) }

// Apply carries out a plan. The terminal is needed only by a resume that is not detached.
func (c *Core) Apply(ctx context.Context, plan model.Plan, terminal *Terminal) model.Result {
	if plan.Refusal != nil {
		return Refused(plan.Refusal)
	}
	if plan.Request.Action == model.Resume {
		return c.applyResumes(ctx, plan, terminal)
	}
	d := c.draw(plan.Request)
	var result model.Result
	switch {
	case d.Refusal != nil:
		result = Refused(changed(d.Refusal.Reason))
	case plan.Request.Action == model.Stop:
		result = d.applyStop(ctx, plan)
	case plan.Request.Action == model.Reap:
		result = d.applyReap(plan)
	case plan.Request.Action == model.Undo:
		result = d.applyUndo(plan)
	default:
		result = d.applyNote()
	}
	return d.record(result)
}

func changed(how string) *model.Refusal {
	return &model.Refusal{Reason: "things changed after the plan was made: " + how, Hint: "nothing was touched; ask again for a new plan"}
}

// Refused is the result of an action that a guard stopped.
func Refused(refusal *model.Refusal) model.Result {
	return model.Result{Outcome: model.Refused, Summary: refusal.Reason, Hint: refusal.Hint, Steps: []model.Step{}}
}

// keys are the very processes and files that a plan names for one verb.
func keys(plan model.Plan, verbs ...model.Verb) map[string]bool {
	named := map[string]bool{}
	for _, step := range plan.Steps {
		if step.Key != "" && slices.Contains(verbs, step.Verb) {
			named[step.Key] = true
		}
	}
	return named
}

// record logs a result, and tells the watcher that something has changed.
func (d *draft) record(result model.Result) model.Result {
	if result.Steps == nil {
		result.Steps = []model.Step{}
	}
	event := model.Event{
		Time: model.At(time.Now()), Kind: model.EventAction, Message: result.Summary,
		Action: d.Request.Action, Outcome: result.Outcome, Steps: result.Steps[:min(len(result.Steps), maxLoggedSteps)],
	}
	if result.Outcome == model.Done && len(d.rows) != 1 {
		event.Message += filesIn(result.Steps)
	}
	if result.Outcome != model.Done {
		event.Message = fmt.Sprintf("%s %s: %s", d.Request.Action, result.Outcome, result.Summary)
	}
	for _, row := range d.rows[:min(len(d.rows), maxLoggedSteps)] {
		event.Sessions = append(event.Sessions, model.Subject{ID: row.ID, Agent: row.Agent, Name: row.Name})
	}
	if err := d.store.Append(event); err != nil && result.Outcome == model.Done {
		result.Hint = "it could not be recorded in the history: " + safetext.Clean(err.Error())
	}
	d.scanner.Refresh()
	return result
}

// filesIn names the files that some steps removed or put back, for the end of a sentence.
func filesIn(steps []model.Step) string {
	var names []string
	for _, step := range steps {
		if step.Path != "" && step.Acts() && step.Error == "" {
			names = append(names, filepath.Base(step.Path))
		}
	}
	return model.Either(len(names) > 0, ": "+model.List(names), "")
}

// amend changes the ledger's records of some rows, making those that are missing.
func (d *draft) amend(rows []Row, change func(*model.Record, Row)) error {
	if len(rows) == 0 {
		return nil
	}
	return d.store.Update(func(ledger model.Ledger) []model.Event {
		for _, row := range rows {
			record := ledger[row.ID]
			if record == nil || record.Foreign(d.view.Machine) {
				record = &model.Record{Conversation: row.Conversation, Name: row.Name, Owners: row.Owners, Seen: row.Since}
				if row.Status == model.Live || row.Since.IsZero() {
					record.Seen = model.At(time.Now())
				}
				record.Place(d.view.Machine)
				ledger[row.ID] = record
			}
			// What a dead row shows outlasts its claims, which may have told of a later launch than the record's.
			if row.Status.Gone() {
				record.Conversation = row.Conversation
			}
			change(record, row)
		}
		return nil
	})
}

// titled names the rows of a plan.
func (d *draft) titled(verb string) {
	d.Title = verb + " " + units.Count(len(d.rows), "session")
	if len(d.rows) == 1 {
		d.Title = verb + " " + d.rows[0].Name
	}
}

// pause sleeps, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
