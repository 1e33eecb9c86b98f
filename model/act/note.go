package act

import (
	"time"

	"agentwall/model"
	"agentwall/proc/safetext"
)

// planNote plans pin, unpin and dismiss, which change agentwall's own state and nothing else.
func (d *draft) planNote() error {
	targets, err := d.targets(resolve)
	if err != nil {
		return err
	}
	action := d.Request.Action
	why := map[model.Action]string{
		model.Pin:     "even a quiet exit will count as down",
		model.Unpin:   "a quiet end will no longer count as down",
		model.Dismiss: "it leaves the wall; its files stay, and it stays resumable",
	}[action]
	for _, t := range targets {
		row := t.row
		switch {
		case action == model.Dismiss && !row.Status.Gone():
			return refuse("only a session whose owner is gone can be dismissed", row.Name+" is "+row.Status.Label()+": "+row.Reason)
		case action != model.Dismiss && row.Lock:
			return refuse("to be told when a command dies, start it with `agentwall run`", row.Name+" is a lock, and no conversation")
		}
		d.rows = append(d.rows, row)
		d.add(model.Step{Verb: model.Note, What: string(action) + " " + row.Name, Why: why, Session: row.ID})
	}
	d.titled(string(action))
	return nil
}

func (d *draft) applyNote() model.Result {
	action := d.Request.Action
	_ = d.scanner.Remember() // so that a live session's start is logged; amend reports a failure
	err := d.amend(d.rows, func(record *model.Record, _ Row) {
		if record.Pinned = action == model.Pin; action == model.Dismiss {
			record.Cleared = model.At(time.Now())
		}
	})
	if err != nil {
		return model.Result{Outcome: model.Failed, Summary: safetext.Clean(err.Error()), Hint: "make the state folder writable"}
	}
	d.titled(map[model.Action]string{model.Pin: "pinned", model.Unpin: "unpinned", model.Dismiss: "dismissed"}[action])
	return model.Result{Outcome: model.Done, Summary: d.Title, Steps: d.Steps}
}
