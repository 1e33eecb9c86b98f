package model

import (
	"time"

	"agentwall/proc"
)

// EventKind is what sort of thing happened.
type EventKind string

// The kinds of event.
const (
	EventStart     EventKind = "start"
	EventEnd       EventKind = "end"
	EventDown      EventKind = "down"
	EventMassDeath EventKind = "mass-death"
	EventDuplicate EventKind = "duplicate"
	EventOrphan    EventKind = "orphan"
	EventAction    EventKind = "action"
	EventAlert     EventKind = "alert"
	EventRun       EventKind = "run"
	EventFence     EventKind = "fence"
)

// AlertKind is why someone is told.
type AlertKind string

// The kinds of alert.
const (
	AlertDown        AlertKind = "down"
	AlertAllClear    AlertKind = "all-clear"
	AlertMassDeath   AlertKind = "mass-death"
	AlertDuplicate   AlertKind = "duplicate"
	AlertWaiting     AlertKind = "waiting"
	AlertUnreachable AlertKind = "unreachable"
	AlertStuck       AlertKind = "stuck"
	AlertTest        AlertKind = "test"

	AlertDayBudget     AlertKind = "day-budget"
	AlertSessionBudget AlertKind = "session-budget"
	AlertQuota         AlertKind = "quota"

	// An alert about one of these flags has the flag's name.
	AlertOrphan      = AlertKind(Orphan)
	AlertFailed      = AlertKind(TurnFailed)
	AlertLimited     = AlertKind(Limited)
	AlertStalled     = AlertKind(Stalled)
	AlertRunaway     = AlertKind(Runaway)
	AlertFinished    = AlertKind(Finished)
	AlertStraySignal = AlertKind(StraySignal)
)

// EventSession is a session as an event remembers it.
type EventSession struct {
	ID    string `json:"id"`
	Via   string `json:"via,omitempty"`
	Agent string `json:"agent"`
	Name  string `json:"name"`
	PIDs  []int  `json:"pids,omitempty"`
	// Project, Branch and Pane say where the session is, or last was. Only an alert has them.
	Project string `json:"project,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Pane    string `json:"pane,omitempty"`
	// The rest is set for a session that ended.
	Time  Moment     `json:"time,omitzero"`
	Exit  *proc.Exit `json:"exit,omitempty"`
	Cause string     `json:"cause,omitempty"`
	State State      `json:"state,omitempty"`
	Doing string     `json:"doing,omitempty"`
	// Survivors are the processes that outlived the owner.
	Survivors []Member `json:"survivors,omitempty"`
}

// Ref is the same as the Ref of the session's row.
func (s EventSession) Ref() string { return Ref(s.Via, s.ID) }

// Event is one line of the history.
type Event struct {
	Time Moment    `json:"time"`
	Kind EventKind `json:"kind"`
	// Key is the same for every watcher that sees the same thing, so that it is recorded once.
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
	// After is set when nobody was watching: it happened between After and Time.
	After    Moment         `json:"after,omitzero"`
	Sessions []EventSession `json:"sessions,omitempty"`

	Alert AlertKind `json:"alert,omitempty"`
	Host  string    `json:"host,omitempty"`

	Action  Action  `json:"action,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	Steps   []Step  `json:"steps,omitempty"`

	// Refused is the signal that an event of a fence is about.
	Refused *RefusedSignal `json:"refused,omitempty"`
}

// IsDeath reports that one or more sessions went down.
func (e Event) IsDeath() bool { return e.Kind == EventDown || e.Kind == EventMassDeath }

// Names lists sessions for a sentence.
func Names(sessions []EventSession) string {
	var names []string
	for _, s := range sessions {
		names = append(names, s.Name)
	}
	return List(names)
}

// Together is how close in time the deaths of one mass death are.
const Together = time.Second

// Settle is how long an ending waits for others of the same second before it is logged.
const Settle = Together + 200*time.Millisecond
