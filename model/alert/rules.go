package alert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/proc/units"
)

// rules turn one snapshot into alerts. They are pure but for the state that they are given.
type rules struct {
	*state
	snapshot model.Snapshot
	settings config.Alerts
	raised   []model.Event
	// stillOpen has the keys of the open alerts whose cause was found again.
	stillOpen map[string]bool
}

func (r *rules) apply(logged []model.Event) []model.Event {
	r.stillOpen = map[string]bool{}
	if r.snapshot.Headline != nil {
		logged = append(slices.Clone(logged), *r.snapshot.Headline)
	}
	for _, event := range logged {
		if event.Kind == model.EventMassDeath {
			r.raise(model.AlertMassDeath, event.Key, event)
		}
	}
	// A row on an unreachable host is out of date, so it raises nothing new.
	for _, row := range r.snapshot.Sessions {
		if !row.Has(model.Unreachable) {
			r.raiseForRow(row)
		}
	}
	for _, peer := range r.snapshot.Peers {
		r.raiseForPeer(peer)
	}
	r.raiseForDownRows()
	r.raiseForFlags()
	r.raiseForRefusals(logged)
	r.raiseForSpending()
	r.close()
	return r.raised
}

func (r *rules) age(since model.Moment) time.Duration { return r.snapshot.Time.Sub(since.Time) }

// raise opens an alert unless it is open already.
func (r *rules) raise(kind model.AlertKind, cause string, event model.Event) {
	key := fmt.Sprint("alert ", kind, " ", cause)
	if _, open := r.Open[key]; !open {
		event.Time, event.Kind, event.Alert, event.Key = r.snapshot.Time, model.EventAlert, kind, key
		event.Host = cmp.Or(event.Host, r.snapshot.Host)
		r.Open[key], r.raised = event, append(r.raised, event)
	}
	r.stillOpen[key] = true
}

func eventSession(row model.Session) model.EventSession {
	s := model.EventSession{ID: row.ID, Via: row.Via, Agent: row.Agent, Name: row.Name, Time: row.Since, Cause: row.Cause, Doing: row.Doing}
	for _, c := range row.Claims {
		if c.Status == row.Status && c.PID != 0 && !slices.Contains(s.PIDs, c.PID) {
			s.PIDs = append(s.PIDs, c.PID)
		}
	}
	slices.Sort(s.PIDs)
	return s
}

func (r *rules) raiseForRow(row model.Session) {
	about := func(message string) model.Event {
		return model.Event{Host: row.Host, Message: message, Sessions: []model.EventSession{eventSession(row)}}
	}
	if row.Has(model.Duplicate) {
		pids := eventSession(row).PIDs
		message := fmt.Sprintf("%s has %d live owners: pids %s", row.Name, len(pids), model.Numbers(pids))
		r.raise(model.AlertDuplicate, fmt.Sprint(row.Ref(), pids), about(message))
	}
	if after := r.settings.WaitingAfter.Duration; after > 0 && row.State == model.Waiting && r.age(row.Since) >= after {
		// One wait is one alert, even if a second owner changes its start.
		since := row.Since
		for _, open := range r.Open {
			if open.Alert == model.AlertWaiting && open.Sessions[0].Ref() == row.Ref() && open.Sessions[0].Doing == row.Doing {
				since = open.Sessions[0].Time
			}
		}
		message := strings.TrimSuffix(row.Name+" is waiting for you: "+row.Doing, ": ")
		r.raise(model.AlertWaiting, fmt.Sprint(row.Ref(), " ", since.UnixMilli()), about(message))
	}
}

// raiseForPeer keeps an unreachable peer's alert open when the watcher restarts, although that resets peer.Since.
func (r *rules) raiseForPeer(peer model.Peer) {
	if peer.Reachable {
		return
	}
	since := peer.Since
	for key, open := range r.Open {
		if open.Alert == model.AlertUnreachable && open.Host == peer.Via {
			r.stillOpen[key] = true
			return
		}
	}
	// Less than this is a connection that is still being made.
	if r.age(since) >= max(r.settings.DownAfter.Duration, 2*model.Settle) {
		r.raise(model.AlertUnreachable, fmt.Sprint(peer.Via, " ", since.UnixMilli()), model.Event{
			Host: peer.Via, Message: fmt.Sprintf("%s has been unreachable for %s: %s", peer.Via, units.Span(r.age(since)), peer.Reason),
		})
	}
}

// raiseForDownRows sends one notice for the sessions of a host that fall due together.
func (r *rules) raiseForDownRows() {
	noticed := map[string]bool{}
	for _, event := range r.Open {
		if event.Alert != model.AlertDown {
			continue
		}
		for _, s := range event.Sessions {
			noticed[s.Ref()] = true
		}
	}
	byHost := map[string][]model.Session{}
	for _, row := range r.snapshot.Sessions {
		if row.CountsAsDown(r.snapshot.Time.Time) && !noticed[row.Ref()] {
			byHost[row.Host] = append(byHost[row.Host], row)
		}
	}
	// Wait until each ending is final, and the sessions that died with it are known.
	after := max(r.settings.DownAfter.Duration, 2*model.Settle)
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		rows := byHost[host]
		slices.SortFunc(rows, func(a, b model.Session) int { return a.Since.Compare(b.Since.Time) })
		var due []model.EventSession
		for i, row := range rows {
			if r.age(row.Since) < after && (i == 0 || row.Since.Sub(rows[i-1].Since.Time) > model.Together) {
				break
			}
			due = append(due, eventSession(row))
		}
		if len(due) == 0 {
			continue
		}
		message := fmt.Sprintf("%d sessions have been down for %s: %s", len(due), units.Span(r.age(due[0].Time)), model.Names(due))
		if len(due) == 1 {
			message = fmt.Sprintf("%s has been down for %s: %s", due[0].Name, units.Span(r.age(due[0].Time)), due[0].Cause)
		}
		cause := fmt.Sprint(due[0].Ref(), " ", due[0].Time.UnixMilli())
		r.raise(model.AlertDown, cause, model.Event{Host: host, Message: message, Sessions: due})
	}
}

// rowState is as much of a row as tells whether its alert still holds.
type rowState struct {
	Status model.Status
	State  model.State
	Doing  string
}

// close forgets the alerts whose cause has passed, and gives a notice its all-clear.
func (r *rules) close() {
	rows := make(map[string]rowState, len(r.snapshot.Sessions))
	for _, row := range r.snapshot.Sessions {
		rows[row.Ref()] = rowState{row.Status, row.State, row.Doing}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Open)) {
		event := r.Open[key]
		// A mass death may be shown to us again, by the history or by another watcher.
		if r.stillOpen[key] || event.Alert == model.AlertMassDeath && r.age(event.Time) < queueLife || r.unresolved(event, rows) {
			continue
		}
		delete(r.Open, key)
		if viaOf(event) != "" && r.age(event.Time) >= unwatchedAlertLife {
			continue
		}
		if event.Alert == model.AlertUnreachable {
			r.allClear(event, event.Host+" is no longer unreachable")
		}
		if event.Alert == model.AlertDown {
			notLive := func(s model.EventSession) bool { return rows[s.Ref()].Status != model.Live }
			back := slices.DeleteFunc(slices.Clone(event.Sessions), notLive)
			r.allClear(event, backAgain(back, len(event.Sessions)))
		}
	}
}

func (r *rules) unresolved(event model.Event, rows map[string]rowState) bool {
	// Nothing can be said of a session whose host is unreachable.
	unresolved := slices.ContainsFunc(event.Sessions, func(s model.EventSession) bool {
		row := rows[s.Ref()]
		// This is wider than CountsAsDown: a row that is only folded for its age deserves no all-clear.
		mayBeDown := row.State == model.Down || row.Status == model.Inconclusive
		return !r.snapshot.CanReach(s.Via) || event.Alert == model.AlertDown && mayBeDown
	})
	// A watcher with other flags must not close what it would never have raised.
	switch event.Alert {
	case model.AlertWaiting:
		row := rows[event.Sessions[0].Ref()]
		unresolved = unresolved || row.State == model.Waiting && row.Doing == event.Sessions[0].Doing
	case model.AlertStraySignal:
		// It is remembered for as long as a refusal that it stands for can be shown to us.
		return r.age(event.Time) < 2*model.StrayFor
	case model.AlertUnreachable:
		unresolved = !r.snapshot.CanReach(event.Host)
	default:
	}
	if via := viaOf(event); via != "" && r.age(event.Time) < unwatchedAlertLife {
		unresolved = unresolved || !slices.ContainsFunc(r.snapshot.Peers, func(p model.Peer) bool { return p.Carries(via) })
	}
	return unresolved
}

// viaOf is the peer that an alert is about, or "".
func viaOf(event model.Event) string {
	if event.Alert == model.AlertUnreachable {
		return event.Host
	}
	for _, s := range event.Sessions {
		if s.Via != "" {
			return s.Via
		}
	}
	return ""
}

func (r *rules) allClear(notice model.Event, message string) {
	notice.Time, notice.Alert, notice.Key, notice.Message = r.snapshot.Time, model.AlertAllClear, "clear "+notice.Key, "all clear: "+message
	r.raised = append(r.raised, notice)
}

func backAgain(back []model.EventSession, all int) string {
	var parts []string
	if len(back) > 0 {
		parts = append(parts, model.Names(back)+" live again")
	}
	if rest := all - len(back); rest > 0 {
		parts = append(parts, units.Count(rest, "session")+" no longer down (dismissed, reaped or since ended)")
	}
	return strings.Join(parts, "; ")
}
