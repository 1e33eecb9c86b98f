// Package ledger remembers each conversation from one run of agentwall to the next. That is how a session stays
// resumable after its files have gone, and how a death is known after the agent has removed its own marker.
//
// A Book is the only writer. A record changes only by the named transitions in this package.
package ledger

import (
	"fmt"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
)

// Records are the conversations that are remembered, by row id. Nothing outside this package changes them.
type Records map[string]Record

// Record is what is remembered of one conversation.
type Record struct {
	locks.Conversation
	Name string `json:"name"`

	// Machine, Boot and Namespace are where the identities below hold.
	Machine   string `json:"machine,omitempty"`
	Boot      string `json:"boot"`
	Namespace uint64 `json:"namespace,omitempty"`

	// Owners were first seen at Seen. Shared says that the owner is a daemon, which outlives its sessions.
	Owners []proc.Identity `json:"owners,omitempty"`
	Seen   model.Moment    `json:"seen"`
	Shared bool            `json:"shared,omitempty"`
	// Children are the processes of the owner's tree whose environment does not say which session they belong to.
	Children []proc.Identity `json:"children,omitempty"`
	// Relaunched are owners that began as a child of the owner before them, as Gemini's second process does.
	Relaunched []proc.Identity `json:"heirs,omitempty"`
	// Launched is the process that our resume started. It owns the session until an owner shows in the usual way.
	Launched proc.Identity `json:"launched,omitzero"`
	// Switched says that the owner has gone on to another conversation, as after /clear, so its exit is not this session's death.
	Switched bool `json:"left,omitempty"`

	// NoConversation says that nothing had been said when the session was last seen, and Orphaned that its launcher had died.
	NoConversation bool `json:"empty,omitempty"`
	Orphaned       bool `json:"orphaned,omitempty"`

	Pinned bool `json:"pinned,omitempty"`
	// LookedAt is when a person last looked at the live session.
	LookedAt model.Moment `json:"looked_at,omitzero"`
	// Stopped are the owners that our own stop has set out to end.
	Stopped []proc.Identity `json:"stopped,omitempty"`
	// StopLease is a deadline that a running stop keeps renewing. If the stop is killed, an exit after it is not put down to the stop.
	StopLease model.Moment `json:"stop_lease,omitzero"`
	// Cleared is when a person dismissed or reaped the dead session.
	Cleared model.Moment `json:"cleared,omitzero"`
	// Dismissal is set while a dismissal can be undone.
	Dismissal *Dismissal `json:"dismissal,omitempty"`
	// Ending is nil until the owner is known to have gone.
	Ending *Ending `json:"-"`
}

// Session is a row, as far as the ledger needs to know it.
type Session struct {
	ID, Name     string
	Conversation locks.Conversation
	Status       model.Status
	State        model.State
	Since        model.Moment
	Owners       []proc.Identity
	Shared       bool
}

// newRecord starts the record of a session whose owners were first seen at a time.
func newRecord(s Session, seen time.Time, here proc.Machine) Record {
	r := Record{Conversation: s.Conversation, Name: s.Name, Owners: s.Owners, Seen: model.At(seen.UTC())}
	r.moveTo(here)
	return r
}

func (r *Record) moveTo(m proc.Machine) {
	r.Machine, r.Boot, r.Namespace = m.Name(), m.Boot, m.Namespace
}

// foreign reports a record of another host or container that shares the state folder.
func (r Record) foreign(m proc.Machine) bool {
	return r.Machine != m.Name() || r.Boot == m.Boot && r.Namespace != m.Namespace
}

// Foreign reports that the record's identities do not hold on this machine.
func (r Record) Foreign(m proc.Machine) bool { return r.foreign(m) }

// OwnedBy reports that one of these processes is among the record's owners.
func (r Record) OwnedBy(processes ...proc.Identity) bool {
	return slices.ContainsFunc(processes, func(id proc.Identity) bool { return slices.Contains(r.Owners, id) })
}

// HadPID reports that one of the record's owners had this number.
func (r Record) HadPID(pid int) bool {
	return slices.ContainsFunc(r.Owners, func(id proc.Identity) bool { return id.PID == pid })
}

// AwaitsLog reports a session whose end, if it has had one, is not in the history yet.
func (r Record) AwaitsLog() bool { return len(r.Owners) > 0 && (r.Ending == nil || !r.Ending.Logged) }

// subject is the record as an event names it.
func (r Record) subject(id string) model.EventSession {
	s := model.EventSession{ID: id, Agent: r.Agent, Name: r.Name}
	for _, owner := range r.Owners {
		s.PIDs = append(s.PIDs, owner.PID)
	}
	if e := r.Ending; e != nil {
		_, s.Cause = r.Fate(*e)
		s.Time, s.Exit, s.State, s.Doing, s.Survivors = e.Time, e.Exit, e.State, e.Doing, e.Survivors
	}
	return s
}

// eventKey names one thing that happened to these owners of a session, in the same way for every watcher.
func (r Record) eventKey(kind model.EventKind, id string) string {
	return fmt.Sprint(kind, " ", id, " ", r.Owners, " ", r.Seen.UnixMilli())
}
