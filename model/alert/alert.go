// Package alert decides when someone must be told, and tells them. What has
// been raised and delivered lives in the state folder, so that each thing is
// sent once on each route, however many watchers run or restart.
package alert

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
)

const (
	stateFile = "alerts.json"
	// queueLife is how long an alert waits for a route that fails.
	queueLife = 24 * time.Hour
	maxQueued = 200
	// unwatchedAlertLife is how long an alert about a peer that is no longer watched stays open.
	unwatchedAlertLife = 30 * 24 * time.Hour
	// A failed delivery is tried again after firstRetry, and then at twice the wait up to lastRetry.
	firstRetry = time.Second
	lastRetry  = time.Minute
)

// state is shared by all the watchers of a state folder.
type state struct {
	Serial int64    `json:"serial"`
	Queue  []queued `json:"queue"`
	// Open has the alerts whose cause still holds, by their keys.
	Open map[string]model.Event `json:"open"`
	// Episodes has the flags that sessions carry, or carried a moment ago.
	Episodes map[string]episode `json:"episodes,omitempty"`
	// Overspent has the budgets and quotas that have had their alert.
	Overspent map[string]model.Moment `json:"overspent,omitempty"`
	// Routes has the serial of the last alert that each route took. Its key is a hash, as an address is a secret.
	Routes map[string]int64 `json:"routes"`
	// NotBefore has the time until which a route's server has asked to be left alone.
	NotBefore map[string]model.Moment `json:"not_before,omitempty"`
}

type queued struct {
	Serial int64       `json:"serial"`
	Event  model.Event `json:"event"`
}

// Alerter raises alerts from snapshots and delivers them.
type Alerter struct {
	store    *history.Store
	file     *history.Cached[state]
	settings config.Alerts
	routes   []Route
	// report is told of a failure, in words that hold no secret.
	report func(string)

	mu sync.Mutex
	// unsaved is the state while the disk will not take it. A full disk is when alerts matter most.
	unsaved *state
	// last is the state as it was last read or written, which takes the place of a file that is lost.
	last  *state
	wakes []model.Nudge
	// places has where each session of the last snapshot is.
	places places
}

// New returns an alerter. A route that is new to the state folder gets only what is raised from now on.
func New(store *history.Store, settings config.Alerts, routes []Route, report func(string)) *Alerter {
	a := &Alerter{store: store, settings: settings, routes: routes, report: report}
	a.file = history.NewCached(store, stateFile, history.JSON[state]{})
	for range routes {
		a.wakes = append(a.wakes, model.NewNudge())
	}
	a.amend(func(s *state) []model.Event {
		for _, route := range routes {
			if _, known := s.Routes[route.id]; !known {
				s.Routes[route.id] = s.Serial
			}
		}
		return nil
	})
	return a
}

func (s *state) withMaps() *state {
	if s.Open == nil {
		s.Open = map[string]model.Event{}
	}
	if s.Routes == nil {
		s.Routes = map[string]int64{}
	}
	return s
}

// clone shares the events, which are never changed in place.
func (s *state) clone() *state {
	s = new(*s)
	s.Queue, s.Open, s.Episodes = slices.Clone(s.Queue), maps.Clone(s.Open), maps.Clone(s.Episodes)
	s.Overspent, s.Routes, s.NotBefore = maps.Clone(s.Overspent), maps.Clone(s.Routes), maps.Clone(s.NotBefore)
	return s.withMaps()
}

func (a *Alerter) read() *state {
	if a.unsaved != nil {
		return a.unsaved.clone()
	}
	s, _ := a.file.Read() // amend deals with a file that cannot be read
	// A file that was written has its routes, and its serial only grows.
	if a.last != nil && (s.Routes == nil || s.Serial < a.last.Serial) {
		a.unsaved = a.last
		return a.unsaved.clone()
	}
	if s.Routes != nil {
		a.last = s.clone()
	}
	return s.clone()
}

// amend tries a change on a copy first, since nearly always there is nothing to write.
func (a *Alerter) amend(change func(*state) []model.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.read()
	draft := before.clone()
	events := change(draft)
	if a.unsaved == nil && reflect.DeepEqual(draft, before.clone()) {
		return
	}
	_, err := a.file.Amend(func(stored state) (state, []model.Event) {
		if a.unsaved == nil {
			draft = stored.clone()
			events = change(draft)
		}
		return *draft, events
	})
	if err != nil && a.unsaved == nil {
		a.report("alerts are kept in memory only: " + err.Error())
	}
	a.last, a.unsaved = draft, nil
	if err != nil {
		a.unsaved = draft
		a.store.LogLater(events...)
	}
}

// Observe raises what a snapshot, and the events logged since the last one, call for.
func (a *Alerter) Observe(snapshot model.Snapshot, logged []model.Event) {
	a.amend(func(s *state) []model.Event {
		a.places = a.places.after(snapshot)
		raised := (&rules{state: s, snapshot: snapshot, settings: a.settings}).apply(logged)
		for i, event := range raised {
			raised[i] = a.places.addTo(event)
			s.Serial++
			s.Queue = append(s.Queue, queued{s.Serial, raised[i]})
		}
		expired := func(q queued) bool { return snapshot.Time.Sub(q.Event.Time.Time) > queueLife }
		s.Queue = slices.DeleteFunc(s.Queue[max(0, len(s.Queue)-maxQueued):], expired)
		return raised
	})
	for _, wake := range a.wakes {
		wake.Send()
	}
}

// Deliver serves every route until ctx ends. A route that fails holds up no other.
func (a *Alerter) Deliver(ctx context.Context) {
	var all sync.WaitGroup
	for i, route := range a.routes {
		all.Go(func() {
			for retry := firstRetry; ctx.Err() == nil; {
				wake, again := a.wakes[i], (<-chan time.Time)(nil)
				if err := a.drain(ctx, route); err == nil {
					retry = firstRetry
				} else if ctx.Err() == nil {
					wait := max(retry, waitAskedBy(err))
					a.report(route.Name + " failed, and is tried again in " + wait.String() + ": " + err.Error())
					wake, again, retry = nil, time.After(wait), min(2*retry, lastRetry)
				}
				select {
				case <-ctx.Done():
				case <-wake:
				case <-again:
				}
			}
		})
	}
	all.Wait()
}

func (a *Alerter) next(route Route) (queued, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.read()
	// A longer wait than any that is granted comes from a clock that was set back.
	if wait := time.Until(s.NotBefore[route.id].Time); wait > 0 && wait <= longestWait {
		return queued{}, false
	}
	for _, q := range s.Queue {
		if q.Serial > s.Routes[route.id] {
			return q, true
		}
	}
	return queued{}, false
}

// drain sends a route its alerts in order, so that an all-clear never overtakes its notice.
func (a *Alerter) drain(ctx context.Context, route Route) error {
	if _, waiting := a.next(route); !waiting {
		return nil
	}
	// Any other failure is the disk's, and sending twice is better than not at all.
	unlock, err := a.store.Lock("route-"+route.id, 0)
	if errors.Is(err, history.ErrBusy) {
		return nil
	}
	if err == nil {
		defer unlock()
	}
	for q, waiting := a.next(route); waiting; q, waiting = a.next(route) {
		if err := route.Send(ctx, q.Event); isRefusal(err) {
			a.report(route.Name + " will not take an alert, which is dropped: " + err.Error())
		} else if err != nil {
			a.holdBack(route, waitAskedBy(err))
			return err
		}
		a.amend(func(s *state) []model.Event {
			delete(s.NotBefore, route.id)
			s.Routes[route.id] = max(s.Routes[route.id], q.Serial)
			return nil
		})
	}
	return nil
}

// holdBack keeps every watcher of the state folder from a route for a while.
func (a *Alerter) holdBack(route Route, wait time.Duration) {
	if wait <= 0 {
		return
	}
	until := model.At(time.Now().Add(wait))
	a.amend(func(s *state) []model.Event {
		if s.NotBefore == nil {
			s.NotBefore = map[string]model.Moment{}
		}
		s.NotBefore[route.id] = until
		return nil
	})
}
