package act

import (
	"fmt"
	"path/filepath"
	"slices"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/rows"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// draft is a plan in the making, with the one scan that it is made from.
type draft struct {
	model.Plan
	*Core
	view *rows.Result
	// action keeps the work behind the steps. That work never leaves this package: Apply plans
	// afresh, and only compares the outcome with the plan that it is given.
	action action
	// rows are the sessions that the plan is about.
	rows []Row
}

func (d *draft) add(step model.Step) { d.Steps = append(d.Steps, step) }

// subject names the rows of a plan.
func (d *draft) subject() string {
	if len(d.rows) == 1 {
		return d.rows[0].Name
	}
	return units.Count(len(d.rows), "session")
}

// checkAvailable asks what the dashboard's footer asks. Having nothing to do makes an empty plan, and is no error.
func (d *draft) checkAvailable(row model.Session) error {
	objection := AvailableWith(d.Request, row)
	if objection == nil || objection.Code == model.CodeNothingToDo {
		return nil
	}
	return objection
}

// planLedgerChange plans an action that changes only the ledger, with one step for each target.
func (d *draft) planLedgerChange(why string) error {
	targets, err := d.targets(resolve)
	if err != nil {
		return err
	}
	verb := string(d.Request.Action)
	for _, t := range targets {
		// Any other objection has refused the plan already.
		if nothingToDo := AvailableWith(d.Request, t.session()); nothingToDo != nil {
			d.add(model.Step{Verb: model.Keep, What: t.row.Name, Why: nothingToDo.Reason, Session: t.row.ID})
			continue
		}
		d.rows = append(d.rows, t.row)
		d.add(model.Step{Verb: model.Note, What: verb + " " + t.row.Name, Why: why, Session: t.row.ID})
	}
	d.Title = verb + " " + d.subject()
	return nil
}

// applyLedgerChange carries out what planLedgerChange planned.
func (d *draft) applyLedgerChange(transition func(ledger.Session) ledger.Transition) model.Result {
	_ = d.Record(d.view) // so that a live session's start is logged; a failure shows in the next line
	if err := d.note(d.rows, transition); err != nil {
		return model.Result{Outcome: model.Failed, Summary: err.Error(), Hint: "make the state folder writable"}
	}
	return model.Result{Outcome: model.Done, Summary: TraitsOf(d.Request).Past + " " + d.subject(), Steps: d.Steps}
}

// note writes one transition to the ledger for each of some rows.
func (c *Core) note(about []Row, transition func(ledger.Session) ledger.Transition) error {
	transitions := make([]ledger.Transition, len(about))
	for i := range about {
		transitions[i] = transition(about[i].ForLedger())
	}
	_, err := c.Ledger.Write(transitions...)
	return err
}

// record logs a result in the history.
func (d *draft) record(result model.Result) model.Result {
	if TraitsOf(d.Request).Unlogged {
		d.Refresh()
		return result
	}
	event := model.Event{
		Time: d.now(), Kind: model.EventAction, Message: result.Summary,
		Action: d.Request.Action, Outcome: result.Outcome, Steps: LoggedSteps(result),
	}
	if result.Outcome != model.Done {
		event.Message = fmt.Sprintf("%s %s: %s", d.Request.Action, result.Outcome, result.Summary)
	} else if files := changedFiles(result.Steps); len(files) > 0 && len(d.rows) != 1 {
		event.Message += ": " + model.List(files)
	}
	for _, row := range d.rows[:min(len(d.rows), maxLogged)] {
		event.Sessions = append(event.Sessions, model.EventSession{ID: row.ID, Agent: row.Agent, Name: row.Name})
	}
	if err := d.log(event); err != nil && result.Outcome == model.Done {
		result.Hint = "it could not be recorded in the history: " + err.Error()
	}
	d.Refresh()
	return result
}

func (c *Core) log(event model.Event) error {
	event.Message = safetext.Clean(event.Message)
	return c.Store.Append(event)
}

// maxLogged keeps one sweep of thousands of files from filling the history.
const maxLogged = 200

// LoggedSteps are as many of a result's steps as the history keeps.
func LoggedSteps(result model.Result) []model.Step {
	return cleanSteps(result.Steps[:min(len(result.Steps), maxLogged)])
}

// changedFiles names the files that some steps removed or put back.
func changedFiles(steps []model.Step) (names []string) {
	for _, step := range steps {
		if step.Path != "" && step.Acts() && step.Error == "" {
			names = append(names, filepath.Base(step.Path))
		}
	}
	return names
}

// keys are the very processes and files that a plan names for some verbs.
func keys(plan model.Plan, verbs ...model.Verb) map[model.StepKey]bool {
	named := map[model.StepKey]bool{}
	for _, step := range plan.Steps {
		if step.Key.Kind != "" && slices.Contains(verbs, step.Verb) {
			named[step.Key] = true
		}
	}
	return named
}
