package ledger

import (
	"slices"

	"agentwall/model"
)

// Dismissal is what an undo needs to bring a row back that has no files to restore.
type Dismissal struct {
	Time      model.Moment `json:"time"`
	WasPinned bool         `json:"was_pinned,omitempty"`
}

// dismissed reports that the last thing to take the row off the wall was its dismissal, and not a reap after that.
func (r Record) dismissed() bool { return r.Dismissal != nil && r.Dismissal.Time.Equal(r.Cleared.Time) }

// noteDismissal clears a row so that Undismissed can bring it back. A second dismissal keeps the pin that the first took.
func (r *Record) noteDismissal(at model.Moment) {
	r.Cleared, r.Dismissal = at, &Dismissal{Time: at, WasPinned: r.Pinned || r.dismissed() && r.Dismissal.WasPinned}
}

// LastDismissed lists the rows of the latest dismissal that still stands, and gives its time.
func (records Records) LastDismissed() (ids []string, at model.Moment) {
	for id, r := range records {
		switch {
		case !r.dismissed():
		case r.Cleared.After(at.Time):
			ids, at = []string{id}, r.Cleared
		case r.Cleared.Equal(at.Time):
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, at
}

// ReapedWithNoFiles is Reaped for a row that left no file. There is no copy to put back, so it is undone as a dismissal is.
type ReapedWithNoFiles struct{ Session }

func (t ReapedWithNoFiles) apply(e *edit) {
	e.amend(t.Session, func(r *Record) { r.noteDismissal(model.At(e.now)) })
}

// Undismissed brings a dismissed row back to the wall, with its pin.
type Undismissed struct{ ID string }

func (t Undismissed) apply(e *edit) {
	r := e.records[t.ID]
	if !r.dismissed() {
		return
	}
	r.Pinned, r.Cleared, r.Dismissal = r.Pinned || r.Dismissal.WasPinned, model.Moment{}, nil
	// A lock has a record only for the sake of its dismissal.
	if len(r.Owners) == 0 && r.SessionID == "" && !r.Pinned {
		e.forget(t.ID)
		return
	}
	e.put(t.ID, r)
}
