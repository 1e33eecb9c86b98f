package ledger

import (
	"cmp"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

// amend changes the record of a row that an action is about, and makes one if there is none.
func (e *edit) amend(s Session, change func(*Record)) {
	r, known := e.records[s.ID]
	if !known || r.foreign(e.here) {
		seen := s.Since.Time
		if s.Status == model.Live || seen.IsZero() {
			seen = e.now
		}
		r = newRecord(s, seen, e.here)
	}
	// What a dead row shows outlasts its claims, which may have told of a later launch than the record's.
	if s.Status.Gone() {
		r.Conversation = s.Conversation
	}
	change(&r)
	e.put(s.ID, r)
}

// Pinned makes even a quiet exit count as down.
type Pinned struct{ Session }

func (t Pinned) apply(e *edit) { e.amend(t.Session, func(r *Record) { r.Pinned = true }) }

// Unpinned takes a pin back.
type Unpinned struct{ Session }

func (t Unpinned) apply(e *edit) { e.amend(t.Session, func(r *Record) { r.Pinned = false }) }

// LookedAt notes that a person has seen a live session as it now is.
type LookedAt struct{ Session }

func (t LookedAt) apply(e *edit) {
	e.amend(t.Session, func(r *Record) { r.LookedAt = model.At(e.now) })
}

// Dismissed takes a dead row off the wall, and its pin with it.
type Dismissed struct{ Session }

func (t Dismissed) apply(e *edit) {
	e.amend(t.Session, func(r *Record) {
		r.noteDismissal(model.At(e.now))
		r.Pinned = false
	})
}

// Reaped takes a dead row off the wall once its last claim has gone. The record keeps it resumable.
type Reaped struct{ Session }

func (t Reaped) apply(e *edit) { e.amend(t.Session, func(r *Record) { r.Cleared = model.At(e.now) }) }

// Restored brings a reaped row back to the wall as it was.
type Restored struct{ ID string }

func (t Restored) apply(e *edit) {
	r := e.records[t.ID]
	// A record with no owner was made by the reap itself.
	if len(r.Owners) == 0 && !r.Pinned && r.Dismissal == nil {
		e.forget(t.ID)
		return
	}
	r.Cleared = cmp.Or(r.Dismissal, &Dismissal{}).Time
	e.put(t.ID, r)
}

// StopLeaseTime is how long a stop counts as running after each StopBegan.
const StopLeaseTime = 10 * time.Second

// StopBegan comes before a stop's first signal, so that no watcher takes the exit for a death. The stop repeats it while it runs.
type StopBegan struct {
	Session
	Owner proc.Identity
}

func (t StopBegan) apply(e *edit) {
	e.amendStopped(t, func(r *Record) {
		r.Stopped, r.StopLease = append(without(r.Stopped, t.Owner), t.Owner), model.At(e.now.Add(StopLeaseTime))
	})
}

// StopEnded makes StopBegan final if the owner has gone, and takes it back if the owner lives on.
type StopEnded StopBegan

func (t StopEnded) apply(e *edit) {
	e.amendStopped(StopBegan(t), func(r *Record) {
		r.StopLease = model.Moment{}
		if e.anyRunning([]proc.Identity{t.Owner}) {
			r.Stopped = without(r.Stopped, t.Owner)
		}
	})
}

// amendStopped leaves a record alone that a new owner has opened since the stop began.
func (e *edit) amendStopped(t StopBegan, change func(*Record)) {
	if r := e.records[t.ID]; r.OwnedBy(t.Owner) || e.anyRunning([]proc.Identity{t.Owner}) {
		e.amend(t.Session, change)
	}
}

func without(ids []proc.Identity, id proc.Identity) []proc.Identity {
	return slices.DeleteFunc(slices.Clone(ids), func(other proc.Identity) bool { return other == id })
}

// ResumeBegan comes before a resume retires a session's claims. After that only the ledger knows the
// session's folder and profile, and that it is down.
type ResumeBegan struct{ Session }

func (t ResumeBegan) apply(e *edit) {
	e.amend(t.Session, func(r *Record) {
		if neverSeenLive := len(r.Owners) == 0 && r.Ending == nil; neverSeenLive && t.State == model.Down {
			r.Ending = &Ending{Time: t.Since, Cause: MarkerLeft, Logged: true}
		}
	})
}

// Launched comes before the agent exists, so that a second resume finds an owner whatever becomes of the first.
type Launched struct {
	Session
	Process proc.Identity
}

func (t Launched) apply(e *edit) {
	e.amend(t.Session, func(r *Record) {
		if r.Boot != e.here.Boot {
			r.Owners, r.Children, r.Relaunched = nil, nil, nil
			r.moveTo(e.here)
		}
		r.Launched = t.Process
	})
}

// ResumeFailed keeps a session down whose new agent ran long enough to be seen, and then exited quietly.
type ResumeFailed struct {
	Session
	Began time.Time
}

func (t ResumeFailed) apply(e *edit) {
	e.amend(t.Session, func(r *Record) {
		if r.Seen.Before(t.Began) || e.anyRunning(r.Owners) {
			return
		}
		ending := *cmp.Or(r.Ending, &Ending{Time: model.At(e.now)})
		r.Name, r.Ending = t.Name, new(ending.cutShort("its resume failed"))
	})
}
