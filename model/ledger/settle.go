package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentwall/model"
)

// ExitTime is how long an agent may take from removing its marker to exiting.
const ExitTime = 5 * time.Second

// Settled logs the endings whose second has passed, so that it is known which others belong with them. Only a watcher may.
type Settled struct {
	*Scan
	// Exiting are the times at which owners that still run removed their markers.
	Exiting []time.Time
}

func (t Settled) apply(e *edit) {
	for _, group := range e.groupEndings() {
		if t.complete(e.records[group[0]], e.records[group[len(group)-1]], e.now) {
			e.logEndings(group)
		}
	}
}

// complete waits out the second of a group of endings, and any owner that began to exit in it.
func (t Settled) complete(first, last Record, now time.Time) bool {
	// An ending lies in the future after the clock was set back. One that is only later than a slow scan is still young.
	age := max(t.Time.Sub(last.Ending.Time.Time), last.Ending.Time.Sub(now))
	// An owner that has let go of its session, and has no other, may be about to exit.
	if first.Ending.Cause == OwnerLivedOn && !first.Shared && !first.Switched && !t.ownsLiveSession(first) {
		return age > ExitTime
	}
	return age > model.Settle && !slices.ContainsFunc(t.Exiting, func(began time.Time) bool {
		return began.After(first.Ending.Time.Add(-model.Together)) && began.Before(last.Ending.Time.Add(model.Together))
	})
}

func (t Settled) ownsLiveSession(r Record) bool {
	for _, owners := range t.Live {
		if r.OwnedBy(owners[0]) {
			return true
		}
	}
	return false
}

// unlogged lists the sessions whose ending is not in the history yet, in the order that they ended.
func (records Records) unlogged() (ids []string) {
	for id, r := range records {
		if r.Ending != nil && !r.Ending.Logged {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(records[a].Ending.Time.Compare(records[b].Ending.Time.Time), cmp.Compare(a, b))
	})
	return ids
}

// Unsettled reports that an ending waits to be logged.
func (records Records) Unsettled() bool { return len(records.unlogged()) > 0 }

// groupEndings groups the endings that are not logged yet by their second, and tells each how many went with it.
func (e *edit) groupEndings() [][]string {
	var groups, alone [][]string
	var last time.Time
	for _, id := range e.records.unlogged() {
		r := e.records[id]
		ending := r.Ending
		// Nothing says that an unseen ending shares its second with another, unless the watcher went too.
		unseen := !ending.After.IsZero() && !ending.WithWatcher
		explained := r.stoppedByUs(*ending) || slices.Contains([]Cause{Quit, NoConversation, OwnerLivedOn}, ending.Cause)
		if unseen || explained {
			alone = append(alone, []string{id})
			continue
		}
		// A watcher that went with the sessions may have seen the first of them go.
		sawItBegin := ending.WithWatcher && last.After(ending.After.Add(-model.Settle))
		if len(groups) == 0 || ending.Time.Sub(last) > model.Together && !sawItBegin {
			groups = append(groups, nil)
		}
		groups[len(groups)-1], last = append(groups[len(groups)-1], id), ending.Time.Time
	}
	groups = append(groups, alone...)
	for _, group := range groups {
		interactive := slices.DeleteFunc(slices.Clone(group), func(id string) bool { return e.records[id].Headless })
		for _, id := range interactive {
			e.changeEnding(id, func(ending *Ending) { ending.Together = len(interactive) - 1 })
		}
	}
	return groups
}

func (e *edit) changeEnding(id string, change func(*Ending)) {
	r := e.records[id]
	r.Ending = new(*r.Ending)
	change(r.Ending)
	e.put(id, r)
}

// logEndings closes a group of endings and makes its events. Two or more sessions down are one event.
func (e *edit) logEndings(group []string) {
	var deaths []model.Event
	for _, id := range group {
		e.changeEnding(id, func(ending *Ending) { ending.Logged = true })
		if event := e.records[id].endEvent(id); event.IsDeath() {
			deaths = append(deaths, event)
		} else {
			e.events = append(e.events, event)
		}
	}
	if len(deaths) > 1 {
		deaths = []model.Event{massDeath(deaths, e.records[deaths[0].Sessions[0].ID].Ending.Cause)}
	}
	e.events = append(e.events, deaths...)
}

func (r Record) endEvent(id string) model.Event {
	state, cause := r.Fate(*r.Ending)
	event := model.Event{
		Time: r.Ending.Time, After: r.Ending.After, Kind: model.EventEnd, Key: r.eventKey(model.EventEnd, id),
		Message: r.Name + ": " + cause, Sessions: []model.EventSession{r.subject(id)},
	}
	if state == model.Down {
		event.Kind, event.Message = model.EventDown, r.Name+" is down: "+cause
	}
	return event
}

func massDeath(deaths []model.Event, firstCause Cause) model.Event {
	event, when := deaths[0], "in the same second"
	for _, death := range deaths[1:] {
		event.Sessions = append(event.Sessions, death.Sessions...)
	}
	if firstCause == Rebooted {
		when = "before the machine last started"
	} else if !event.After.IsZero() {
		when = "while the watcher was down too"
	}
	event.Kind = model.EventMassDeath
	event.Message = fmt.Sprintf("%d agents died %s: %s", len(event.Sessions), when, model.Names(event.Sessions))
	return event
}
