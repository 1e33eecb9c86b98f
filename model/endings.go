package model

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Settle is how long an ending waits for others of the same second before it is logged.
const Settle = Together + 200*time.Millisecond

// Waves groups the endings that are not logged yet by their second, and counts each one's company.
func (l Ledger) Waves() [][]string {
	var ids []string
	for id, r := range l {
		if r.Ending != nil && !r.Ending.Logged {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(l[a].Ending.Time.Compare(l[b].Ending.Time.Time), cmp.Compare(a, b))
	})
	var waves, alone [][]string
	var last time.Time
	for _, id := range ids {
		r, e := l[id], l[id].Ending
		// Nothing says that an unseen ending shares its second with another, unless the watcher went too.
		if r.StoppedByUs() || e.Moved || !e.After.IsZero() && !e.WithWatcher {
			alone = append(alone, []string{id})
			continue
		}
		// A watcher that went with the sessions may have seen the first of them go.
		sawItBegin := e.WithWatcher && last.After(e.After.Add(-Settle))
		if len(waves) == 0 || e.Time.Sub(last) > Together && !sawItBegin {
			waves = append(waves, nil)
		}
		waves[len(waves)-1], last = append(waves[len(waves)-1], id), e.Time.Time
	}
	waves = append(waves, alone...)
	for _, wave := range waves {
		interactive := slices.DeleteFunc(slices.Clone(wave), func(id string) bool { return l[id].Headless })
		for _, id := range interactive {
			l[id].Ending.Company = len(interactive) - 1
		}
	}
	return waves
}

// Log closes a wave and returns its events. Two or more sessions down are one event.
func (l Ledger) Log(wave []string) []Event {
	var events []Event
	var down Event
	for _, id := range wave {
		r := l[id]
		r.Ending.Logged = true
		event := r.endEvent(id)
		switch {
		case event.Kind == EventEnd:
			events = append(events, event)
		case down.Kind == "":
			down = event
		default:
			down.Kind, down.Sessions = EventMassDeath, append(down.Sessions, event.Sessions...)
		}
	}
	if down.Kind == EventMassDeath {
		when := "in the same second"
		if !down.After.IsZero() {
			when = "while the watcher was down too"
		}
		if l[down.Sessions[0].ID].Ending.Rebooted {
			when = "before the machine last started"
		}
		down.Message = fmt.Sprintf("%d agents died %s: %s", len(down.Sessions), when, Names(down.Sessions))
	}
	if down.Kind != "" {
		events = append(events, down)
	}
	return events
}

// Subject is the record as an event names it.
func (r Record) Subject(id string) Subject {
	s := Subject{ID: id, Agent: r.Agent, Name: r.Name}
	for _, owner := range r.Owners {
		s.PIDs = append(s.PIDs, owner.PID)
	}
	if e := r.Ending; e != nil {
		_, s.Cause = r.Fate(*e)
		s.Time, s.Exit, s.State, s.Doing, s.Survivors = e.Time, e.Exit, e.State, e.Doing, e.Survivors
	}
	return s
}

// Key names one thing that happened to these owners of a session.
func (r Record) Key(kind EventKind, id string) string {
	return fmt.Sprint(kind, " ", id, " ", r.Owners, " ", r.Seen.UnixMilli())
}

func (r Record) endEvent(id string) Event {
	state, cause := r.Fate(*r.Ending)
	e := Event{
		Time: r.Ending.Time, After: r.Ending.After, Kind: EventEnd, Key: r.Key(EventEnd, id),
		Message: r.Name + ": " + cause, Sessions: []Subject{r.Subject(id)},
	}
	if state == Down {
		e.Kind, e.Message = EventDown, r.Name+" is down: "+cause
	}
	return e
}
