package model

import (
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/proc"
	"agentwall/proc/units"
)

// LaunchClaim is the kind of the claim that a record's Launched makes.
const LaunchClaim = "launch"

// LaunchPatience is how long a resumed agent may take to claim its session before it is reported as still starting.
const LaunchPatience = 20 * time.Second

// Record is what is remembered of a conversation from one run to the next.
// It is how a session stays resumable, and how a death is known after the
// agent has removed its own marker.
type Record struct {
	locks.Conversation
	Name string `json:"name"`
	// Machine, Boot and Namespace are where the identities below hold.
	Machine   string          `json:"machine,omitempty"`
	Boot      string          `json:"boot"`
	Namespace uint64          `json:"namespace,omitempty"`
	Owners    []proc.Identity `json:"owners,omitempty"`
	// Children are the members of its tree that carry no mark to be found by.
	Children []proc.Identity `json:"children,omitempty"`
	// Heirs are owners that were children of the owner before them, as Gemini's relaunch is of its launcher.
	Heirs []proc.Identity `json:"heirs,omitempty"`
	// Launched is the process that our resume started. It owns the session until an owner shows in the usual way.
	Launched proc.Identity `json:"launched,omitzero"`
	// Shared says that the owner is a daemon, which outlives its sessions.
	Shared bool `json:"shared,omitempty"`
	// Left says that its owner has gone on to another conversation, as after /clear. How that owner ends is no news of this one.
	Left bool `json:"left,omitempty"`
	// Seen is when these owners were first seen.
	Seen   Moment `json:"seen"`
	Pinned bool   `json:"pinned,omitempty"`
	// Stopped are the owners that our own stop has set out to end.
	Stopped []proc.Identity `json:"stopped,omitempty"`
	// Cleared is when a person dismissed or reaped the dead session.
	Cleared Moment  `json:"cleared,omitzero"`
	Ending  *Ending `json:"ending,omitempty"`
}

// Ending is what is known of how a conversation lost its owner.
type Ending struct {
	Time Moment `json:"time"`
	// After is set when nobody saw it: it happened between After and Time.
	After Moment     `json:"after,omitzero"`
	Exit  *proc.Exit `json:"exit,omitempty"`

	ClaimLeft bool `json:"claim_left,omitempty"`
	OpenTurn  bool `json:"open_turn,omitempty"`
	// Cut is why `run` ended it, or that its resume failed.
	Cut string `json:"cut,omitempty"`
	// Moved says that the owner lived on: /clear, or a daemon unloading an idle thread.
	Moved bool `json:"moved,omitempty"`
	// Rebooted says that the machine restarted under it.
	Rebooted bool `json:"rebooted,omitempty"`
	// WithWatcher says that it went unseen because the watcher was killed too.
	WithWatcher bool `json:"with_watcher,omitempty"`
	// Company counts the other interactive sessions that ended in the same second.
	Company int `json:"company,omitempty"`

	State     State    `json:"state,omitempty"`
	Doing     string   `json:"doing,omitempty"`
	Survivors []Member `json:"survivors,omitempty"`
	// Logged says that the history has it, and that it changes no more.
	Logged bool `json:"logged,omitempty"`
}

// Together is how close two endings must be to count as one event.
const Together = time.Second

// Place notes the machine that a record's identities belong to.
func (r *Record) Place(m proc.Machine) {
	r.Machine, r.Boot, r.Namespace = m.Name(), m.Boot, m.Namespace
}

// Foreign reports a record of another host or container that shares the state folder.
func (r Record) Foreign(m proc.Machine) bool {
	return r.Machine != m.Name() || r.Boot == m.Boot && r.Namespace != m.Namespace
}

// StoppedByUs reports that our own stop ended every owner.
func (r Record) StoppedByUs() bool {
	return len(r.Stopped) > 0 && !slices.ContainsFunc(r.Owners, func(id proc.Identity) bool { return !slices.Contains(r.Stopped, id) })
}

// Fate says whether a conversation that lost its owner is down or ended, and why.
func (r Record) Fate(e Ending) (State, string) {
	switch {
	case r.StoppedByUs():
		return Ended, "stopped by agentwall"
	case e.Cut != "":
		return Down, e.Cut
	case e.Moved:
		return Ended, "its owner closed it and lived on"
	case e.Exit != nil && e.Exit.Killed():
		return Down, e.Exit.String()
	case e.Rebooted && (e.ClaimLeft || e.OpenTurn || !r.Headless):
		return Down, "was running when the machine went down"
	case e.ClaimLeft:
		return Down, "died without removing its marker"
	case r.Headless && !r.Pinned && (!e.OpenTurn || e.Exit != nil && e.Exit.Code == 0):
		return Ended, "its headless run finished"
	case e.OpenTurn:
		return Down, "ended in the middle of a turn"
	case e.Company > 0:
		return Down, "ended together with " + units.Count(e.Company, "other session")
	case r.Pinned:
		return Down, "ended while pinned"
	case e.Exit != nil:
		return Ended, "ended with " + e.Exit.String()
	}
	return Ended, "ended with no sign of trouble"
}

// Ledger is the records by row id.
type Ledger map[string]*Record
