package act

import (
	"errors"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
)

// Recover gives their names back to the files that an interrupted reap left set aside.
func (c *Core) Recover() (restored int, err error) {
	if !c.store.Interrupted() {
		return 0, nil
	}
	unlock, err := c.store.LockReaping()
	if err != nil {
		return 0, err
	}
	defer unlock()
	return c.recoverLocked()
}

func (c *Core) recoverLocked() (restored int, err error) {
	batches, err := c.store.Pending()
	for _, batch := range batches {
		var notes []string
		// A copy stays for undo unless its file is back.
		batch.Copies = slices.DeleteFunc(batch.Copies, func(saved history.Copy) bool {
			doomed := locks.Doomed{File: model.File{Path: string(saved.Path)}, Aside: string(saved.Aside)}
			if _, err := locks.Stat(doomed.Aside); err == nil {
				if err := locks.PutBack(doomed); err != nil {
					notes = append(notes, saved.Shown+": "+err.Error())
					return false
				}
				restored++
			}
			_, missing := locks.Stat(doomed.File.Path)
			return missing == nil
		})
		message := strings.Join(append([]string{"put back " + model.Count(restored, "file") + " of an interrupted reap"}, notes...), "; ")
		err = errors.Join(err, c.store.Commit(batch), c.store.Append(model.Event{
			Time: model.At(time.Now()), Kind: model.EventAction, Action: model.Undo, Outcome: model.Done, Message: message,
		}))
	}
	return restored, err
}
