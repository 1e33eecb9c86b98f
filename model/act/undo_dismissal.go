package act

import (
	"fmt"
	"maps"
	"slices"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// planUndismiss plans to take back the last dismissal, and reports whether it has. It yields to a later reap that can be undone.
func (d *draft) planUndismiss(batches []history.Batch) bool {
	ids, at := d.view.Records.LastDismissed()
	later := slices.DeleteFunc(slices.Clone(batches), func(b history.Batch) bool { return !b.Time.After(at.Time) })
	if len(ids) == 0 || slices.ContainsFunc(later, d.canGoBack) {
		return false
	}
	for _, id := range ids {
		record := d.view.Records[id]
		row := Row{Session: model.Session{ID: id, Agent: record.Agent, Name: safetext.Clean(record.Name)}}
		why := "it comes back to the wall"
		if record.Dismissal.WasPinned {
			why += ", with its pin"
		}
		d.rows = append(d.rows, row)
		d.add(model.Step{
			Verb: model.Restore, What: "the row of " + row.Name, Why: why, Session: id,
			Key: model.StepKey{Kind: model.DismissalKey, Subject: fmt.Sprint(id, " ", at.UnixMilli())},
		})
	}
	// The person may have meant a later reap, so the plan says why its files stay away.
	d.Steps = append(d.Steps, d.undoSteps(later)...)
	d.Title = "undo the dismissal of " + d.subject() + ", " + units.Span(d.view.Time.Sub(at.Time)) + " ago"
	return true
}

func (d *draft) applyUndismiss(approved model.Plan) model.Result {
	if !maps.Equal(keys(approved, model.Restore), keys(d.Plan, model.Restore)) {
		return Refused(changed("there has been another reap, dismissal or undo"))
	}
	if err := d.note(d.rows, func(s ledger.Session) ledger.Transition { return ledger.Undismissed{ID: s.ID} }); err != nil {
		return model.Result{Outcome: model.Failed, Summary: err.Error(), Hint: "make the state folder writable"}
	}
	return model.Result{Outcome: model.Done, Summary: "put " + d.subject() + " back on the wall", Steps: d.Steps}
}
