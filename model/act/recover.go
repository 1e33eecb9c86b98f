package act

import (
	"errors"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// recovery is what came of tidying up after interrupted reaps.
type recovery struct {
	restored int
	// damage has a sentence for each record that could not be read.
	damage []string
}

// after adds any damage to a result's summary.
func (r recovery) after(summary string) string {
	return strings.Join(append([]string{summary}, r.damage...), "; ")
}

// Recover gives their names back to the files that an interrupted reap left set aside, and removes what an
// interrupted undo left half written. The error tells a person what could not be recovered, and blocks nothing.
func (c *Core) Recover() (restored int, err error) {
	if !c.Store.Interrupted() {
		return 0, nil
	}
	unlock, err := c.Store.LockReaping()
	if err != nil {
		return 0, err
	}
	defer unlock()
	r, err := c.recoverLocked()
	if len(r.damage) > 0 {
		err = errors.Join(err, errors.New(safetext.Clean(strings.Join(r.damage, "; "))))
	}
	return r.restored, err
}

func (c *Core) recoverLocked() (r recovery, err error) {
	undone, err := c.Store.Undoing()
	if err != nil {
		return r, err
	}
	for _, batch := range undone {
		for _, saved := range batch.Copies {
			locks.DropStaged(string(saved.Path), c.bounds())
		}
		c.Store.EndUndo(batch)
	}
	batches, err := c.Store.Pending()
	for _, batch := range batches {
		event := model.Event{Time: c.now(), Kind: model.EventAction, Action: model.Undo, Outcome: model.Done}
		if batch.Damaged != "" {
			event.Outcome = model.Failed
			event.Message = "the record of an interrupted reap is damaged, and " + c.keepAside(batch) +
				"; any file that it had set aside is still in its folder, as .agentwall-*.aside"
			r.damage = append(r.damage, event.Message)
		} else {
			restored, notes := c.putBack(&batch)
			r.restored += restored
			event.Message = strings.Join(append([]string{"put back " + units.Count(restored, "file") + " of an interrupted reap"}, notes...), "; ")
			err = errors.Join(err, c.Store.Commit(batch))
		}
		err = errors.Join(err, c.log(event))
	}
	return r, err
}

// keepAside takes a damaged batch out of use, and says where it is as the end of a sentence.
func (c *Core) keepAside(batch history.Batch) string {
	kept, err := c.Store.KeepAside(batch)
	if err != nil {
		return "could not be moved from " + batch.Damaged + " (" + locks.Cause(err) + ")"
	}
	return "is kept as " + kept
}

// putBack returns a batch's set-aside files to their names. A copy stays in the batch, for undo, unless its file is back.
func (c *Core) putBack(batch *history.Batch) (restored int, notes []string) {
	bounds := c.bounds()
	batch.Copies = slices.DeleteFunc(batch.Copies, func(saved history.Copy) bool {
		doomed := locks.Doomed{File: proc.File{Path: string(saved.Path)}, Aside: string(saved.Aside), Bounds: bounds}
		_, err := bounds.Stat(doomed.Aside)
		if errors.Is(err, locks.ErrLinkOut) {
			notes = append(notes, saved.Shown+": "+err.Error())
		}
		if err == nil {
			if err := locks.PutBack(doomed); err != nil {
				notes = append(notes, saved.Shown+": "+err.Error())
				return false
			}
			restored++
		}
		_, missing := bounds.Stat(doomed.File.Path)
		return missing == nil
	})
	return restored, notes
}
