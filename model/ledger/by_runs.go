package ledger

import (
	"time"

	"agentwall/model"
	"agentwall/proc"
)

// RunEnded closes the row of an `agentwall run`, so that it is down or ended whether or not anybody watched.
type RunEnded struct {
	// Own is the run's own row, whose one owner is the command. Agents are the rows that showed the run in its place.
	Own    Session
	Agents []Session
	// KeepsRow says that a person named the run, so that its row is worth remembering even if it ended well.
	KeepsRow     bool
	Began, Ended time.Time
	Exit         *proc.Exit
	// CutShort is why the run ended its command, if it did. A command that obeys TERM with code 0 was still cut short.
	CutShort string
	Event    model.Event
}

func (t RunEnded) apply(e *edit) {
	for _, agent := range t.Agents {
		// The record is of an earlier launch, or there is none.
		if e.records[agent.ID].Seen.Before(t.Began) {
			e.put(agent.ID, t.newRecord(e, agent))
		}
	}
	ending := Ending{Time: model.At(t.Ended), Exit: t.Exit}.cutShort(t.CutShort)
	if t.closeAgents(e, ending) {
		e.forget(t.Own.ID)
	} else {
		t.closeOwn(e, ending)
	}
	e.events = append(e.events, t.Event)
}

func (t RunEnded) newRecord(e *edit, s Session) Record {
	r := newRecord(s, e.now, e.here)
	r.Owners, r.Pinned = t.Own.Owners, e.records[s.ID].Pinned
	return r
}

// closeAgents notes the end of the agents that ended with this run, and reports whether the run's row was theirs.
func (t RunEnded) closeAgents(e *edit, ending Ending) (hosted bool) {
	for id, r := range e.records {
		isCommand := r.OwnedBy(t.Own.Owners...)
		ofThisRun := r.RunName == t.Own.Conversation.RunName && (isCommand || !r.Seen.Before(t.Began.Truncate(time.Millisecond)))
		if id == t.Own.ID || !ofThisRun || r.Switched {
			continue
		}
		switch {
		case r.Ending != nil && !isCommand && r.Ending.Time.Before(t.Ended.Add(-model.Together)):
			// An agent that ended long before was only one step of the command.
			continue
		case r.Ending != nil:
			r.Ending = new(r.Ending.cutShort(t.CutShort))
		case isCommand:
			r.Ending = &ending
		case t.CutShort != "" && !e.anyRunning(r.Owners):
			r.Ending = new(Ending{Time: ending.Time}.cutShort(t.CutShort))
		}
		e.put(id, r)
		hosted = true
	}
	return hosted
}

func (t RunEnded) closeOwn(e *edit, ending Ending) {
	r := e.records[t.Own.ID]
	if !r.OwnedBy(t.Own.Owners...) {
		r = t.newRecord(e, t.Own)
	} else if !r.AwaitsLog() && r.Ending.Cause != OwnerLivedOn {
		return
	}
	// A death is left for a watcher to log, with any others of its second, and to raise the alarm.
	state, _ := r.Fate(ending)
	ending.Logged, r.Ending = state != model.Down, &ending
	// Passing commands must not push conversations out of the ledger.
	if state == model.Down || r.Pinned || t.KeepsRow {
		e.put(t.Own.ID, r)
	} else {
		e.forget(t.Own.ID)
	}
}
