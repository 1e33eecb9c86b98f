package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/proc"
	"agentwall/proc/units"
)

// undoAction puts back the files of the last reap, or the rows of the last dismissal if that came later.
type undoAction struct{ ofDismissal bool }

func init() { register(model.Undo, func() action { return &undoAction{} }) }

func (*undoAction) Traits(model.Request) Traits { return Traits{Past: "put back", Undoes: true} }

// Available has no objection, since an undo is about the last reap or dismissal, and not about a row.
func (*undoAction) Available(model.Request, model.Session) *model.Refusal { return nil }

// reachable lists the reaps that one undo deals with, newest first: the newest that has a
// file which can go back, and before it those that it steps past.
func (d *draft) reachable() ([]history.Batch, error) {
	var batches []history.Batch
	for batch, err := range d.Store.Undoable() {
		if err != nil {
			return nil, err
		}
		if len(batch.Copies) > 0 || batch.Damaged != "" {
			batches = append(batches, batch)
		}
		if d.canGoBack(batch) {
			break
		}
	}
	return batches, nil
}

// canGoBack overlooks a copy that failed before. That is tried again, but must not stand in the way for ever.
func (d *draft) canGoBack(batch history.Batch) bool {
	return slices.ContainsFunc(batch.Copies, func(saved history.Copy) bool { return !saved.Failed && d.obstacle(saved) == nil })
}

func contentOf(saved history.Copy) locks.Content {
	return locks.Content{Bytes: saved.Content, File: proc.File{
		Path: string(saved.Path), Mode: saved.Mode, UID: saved.UID, ModTime: saved.ModTime,
	}}
}

func (d *draft) obstacle(saved history.Copy) error {
	return locks.Obstacle(contentOf(saved), d.bounds())
}

func (a *undoAction) Plan(d *draft) error {
	batches, err := d.reachable()
	d.Title = "undo the last reap"
	if err != nil {
		return err
	}
	if a.ofDismissal = d.planUndismiss(batches); a.ofDismissal || len(batches) == 0 {
		return nil
	}
	d.Steps = d.undoSteps(batches)
	if d.Empty() {
		return refuse(model.CodeCannotRestore, "undo never overwrites; the copy is kept until it can go back", d.Steps[0].What+": "+d.Steps[0].Why)
	}
	last := batches[len(batches)-1]
	if len(batches) > 1 {
		d.Title = "undo an earlier reap"
	}
	if last.Damaged == "" {
		d.Title += ", of " + units.Span(d.view.Time.Sub(last.Time.Time)) + " ago"
	}
	if last.Cause != "" {
		d.Title += ", which was part of " + last.Cause
	}
	return nil
}

func (d *draft) undoSteps(batches []history.Batch) (steps []model.Step) {
	for _, batch := range batches {
		if batch.Damaged != "" {
			steps = append(steps, damagedStep(batch))
		}
		for i, saved := range batch.Copies {
			step := restoreStep(saved)
			step.Key = copyKey(batch, i)
			if err := d.obstacle(saved); err != nil {
				step.Verb, step.Why = model.Keep, err.Error()
			}
			steps = append(steps, step)
		}
	}
	return steps
}

func copyKey(batch history.Batch, i int) model.StepKey {
	return model.StepKey{Kind: model.CopyKey, Subject: fmt.Sprint(batch.ID, " ", i)}
}

func restoreStep(saved history.Copy) model.Step {
	return model.Step{Verb: model.Restore, What: saved.Shown, Why: "from its copy, with its mode and time", Session: saved.Session, Path: saved.Shown}
}

func damagedStep(batch history.Batch) model.Step {
	return model.Step{
		Verb: model.Note, What: "keep " + batch.Damaged + " aside",
		Why: "it is damaged, so that reap cannot be undone", Key: model.StepKey{Kind: model.DamagedKey, Subject: batch.ID},
	}
}

// undoing is an undo under way.
type undoing struct {
	*draft
	result           model.Result
	returned, stayed int
	troubles         []string
}

func (a *undoAction) Apply(_ context.Context, d *draft, approved model.Plan, _ *Terminal) model.Result {
	if a.ofDismissal {
		return d.applyUndismiss(approved)
	}
	failed := func(err error) model.Result {
		return model.Result{Outcome: model.Failed, Summary: err.Error(), Hint: "the copies are kept"}
	}
	unlock, err := d.Store.LockReaping()
	if err != nil {
		return failed(err)
	}
	defer unlock()
	batches, err := d.reachable()
	if err != nil {
		return failed(err)
	}
	verbs := []model.Verb{model.Restore, model.Keep, model.Note}
	if !maps.Equal(keys(approved, verbs...), keys(model.Plan{Steps: d.undoSteps(batches)}, verbs...)) {
		return Refused(changed("there has been another reap or undo, or a file has come or gone"))
	}
	if len(batches) == 0 {
		return model.Result{Outcome: model.Done, Summary: "there is no reap to undo"}
	}
	u := undoing{draft: d, result: model.Result{Outcome: model.Done}}
	for _, batch := range batches {
		if batch.Damaged != "" {
			u.result.Outcome, u.result.Steps = model.Failed, append(u.result.Steps, damagedStep(batch))
			u.troubles = append(u.troubles, "the record of a reap is damaged, and "+d.keepAside(batch))
		} else if err := u.restore(batch); err != nil {
			u.result.Hint = "the state folder could not be updated: " + err.Error()
		}
	}
	return u.conclude()
}

// restore puts back what it can of one batch. The batch changes last, so that an undo which is killed can be run again.
func (u *undoing) restore(batch history.Batch) error {
	u.Store.BeginUndo(batch)
	var left []history.Copy
	var restored []ledger.Transition
	for _, saved := range batch.Copies {
		step := restoreStep(saved)
		err := u.obstacle(saved)
		if err != nil {
			step.Verb, step.Why = model.Keep, err.Error()
		} else if err = locks.Restore(contentOf(saved), u.bounds()); err != nil {
			step.Error, saved.Failed = err.Error(), !errors.Is(err, locks.ErrTaken)
		}
		u.result.Steps = append(u.result.Steps, step)
		if err == nil {
			u.returned, restored = u.returned+1, append(restored, ledger.Restored{ID: saved.Session})
			continue
		}
		// Stepping past a copy that an earlier undo has told of is no new failure.
		if !saved.Reported || step.Error != "" {
			u.result.Outcome, u.troubles = model.Failed, append(u.troubles, saved.Shown+": "+err.Error())
		}
		saved.Reported = true
		u.stayed, left = u.stayed+1, append(left, saved)
	}
	u.Store.EndUndo(batch)
	batch.Copies = left
	_, err := u.Ledger.Write(restored...)
	return errors.Join(err, u.Store.Commit(batch))
}

func (u *undoing) conclude() model.Result {
	parts := []string{"put back " + units.Count(u.returned, "file")}
	if u.stayed > 0 {
		parts = append(parts, fmt.Sprintf("%d could not be", u.stayed))
	}
	if u.stayed > 0 && u.result.Outcome != model.Done {
		u.result.Hint = cmp.Or(u.result.Hint, "the copies are kept, and a later undo puts them back once it can")
	}
	u.result.Summary = strings.Join(append(parts, u.troubles[:min(3, len(u.troubles))]...), "; ")
	return u.result
}
