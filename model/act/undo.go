package act

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
)

func (d *draft) planUndo() error {
	batch, err := d.store.LastBatch()
	if err != nil {
		return err
	}
	d.Title = "undo the last reap"
	if len(batch.Copies) > 0 {
		d.Title += ", of " + model.Span(d.view.Time.Sub(batch.Time.Time)) + " ago"
	}
	if batch.Cause != "" {
		d.Title += ", which was part of " + batch.Cause
	}
	for i, saved := range batch.Copies {
		step := restoreStep(saved)
		step.Key = fmt.Sprint("copy ", batch.ID, " ", i)
		if _, err := locks.Stat(string(saved.Path)); err == nil {
			step.Verb, step.Why = model.Keep, locks.ErrTaken.Error()
		}
		d.add(step)
	}
	if len(batch.Copies) > 0 && d.Empty() {
		return refuse("undo never overwrites; the copy is kept until that file has gone", batch.Copies[0].Shown+": "+locks.ErrTaken.Error())
	}
	return nil
}

func restoreStep(saved history.Copy) model.Step {
	return model.Step{Verb: model.Restore, What: saved.Shown, Why: "from its copy, with its mode and time", Session: saved.Session, Path: saved.Shown}
}

func (d *draft) applyUndo(plan model.Plan) model.Result {
	failed := func(err error) model.Result {
		return model.Result{Outcome: model.Failed, Summary: model.Clean(err.Error()), Hint: "the copies are kept"}
	}
	unlock, err := d.store.LockReaping()
	if err != nil {
		return failed(err)
	}
	defer unlock()
	batch, err := d.store.LastBatch()
	if err != nil {
		return failed(err)
	}
	named := keys(plan, model.Restore, model.Keep)
	if len(named) != len(batch.Copies) || len(named) > 0 && !named[fmt.Sprint("copy ", batch.ID, " 0")] {
		return Refused(changed("there has been another reap or undo"))
	}
	if len(batch.Copies) == 0 {
		return model.Result{Outcome: model.Done, Summary: "there is no reap to undo"}
	}
	result, sessions := model.Result{Outcome: model.Done}, map[string]bool{}
	batch.Copies = slices.DeleteFunc(batch.Copies, func(saved history.Copy) bool {
		step := restoreStep(saved)
		err := locks.Restore(locks.Content{Bytes: saved.Content, File: model.File{
			Path: string(saved.Path), Mode: saved.Mode, UID: saved.UID, ModTime: saved.ModTime,
		}})
		switch {
		case errors.Is(err, locks.ErrTaken):
			step.Verb, step.Why = model.Keep, err.Error()
		case err != nil:
			step.Error, result.Outcome = err.Error(), model.Failed
		default:
			sessions[saved.Session] = true
		}
		result.Steps = append(result.Steps, step)
		return err == nil
	})
	result.Summary = "put back " + model.Count(len(result.Steps)-len(batch.Copies), "file")
	if len(batch.Copies) > 0 {
		result.Summary += fmt.Sprintf("; %d could not be, and their copies are kept", len(batch.Copies))
	}
	if err := errors.Join(d.store.Commit(batch), d.unclear(slices.Collect(maps.Keys(sessions)))); err != nil {
		result.Hint = "the state folder could not be updated: " + model.Clean(err.Error())
	}
	return result
}

// unclear brings reaped rows back to the wall as they were.
func (d *draft) unclear(ids []string) error {
	return d.store.Update(func(ledger model.Ledger) []model.Event {
		for _, id := range ids {
			if record := ledger[id]; record != nil && len(record.Owners) == 0 && !record.Pinned {
				delete(ledger, id)
			} else if record != nil {
				record.Cleared = model.Moment{}
			}
		}
		return nil
	})
}
