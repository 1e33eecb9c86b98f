package ledger

import (
	"slices"
	"syscall"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/units"
)

// Cause is the weightiest thing that is known of how an owner went, besides its exit status.
type Cause int

// The causes. Where several hold, the later one in this list counts.
const (
	NoSign Cause = iota
	// OpenTurn says that the agent's transcript stops in the middle of a turn.
	OpenTurn
	// MarkerLeft says that a file is still there which a clean exit removes.
	MarkerLeft
	// Rebooted says that the machine restarted under the session.
	Rebooted
	// Quit says that the owner's own exit status shows a clean exit.
	Quit
	// NoConversation says that nothing was ever said in the session, so that nothing is lost with it.
	NoConversation
	// OwnerLivedOn is /clear, or a daemon unloading an idle thread.
	OwnerLivedOn
	// CutShort says that `run` ended the session, or that its resume failed. The ending's Detail says which.
	CutShort
)

// Ending is what is known of how a conversation lost its owner.
type Ending struct {
	Time model.Moment `json:"time"`
	// After is set when nobody saw it: it happened between After and Time.
	After model.Moment `json:"after,omitzero"`
	// WithWatcher says that nobody saw it because the watcher was killed too.
	WithWatcher bool `json:"with_watcher,omitempty"`

	Cause  Cause      `json:"-"`
	Detail string     `json:"cut,omitempty"`
	Exit   *proc.Exit `json:"exit,omitempty"`
	// Together counts the other interactive sessions that ended in the same second.
	Together int `json:"company,omitempty"`

	// State and Doing are what the session was at, and Survivors the processes that outlived its owner.
	State     model.State    `json:"state,omitempty"`
	Doing     string         `json:"doing,omitempty"`
	Survivors []model.Member `json:"survivors,omitempty"`

	// LastPrompt is the start of what the person said last.
	LastPrompt string `json:"last_prompt,omitempty"`

	// Logged says that the history has this ending, and that it changes no more.
	Logged bool `json:"logged,omitempty"`

	// stored are the signs as they were read. A file can have several, and they are written back as they were.
	stored Signs
}

// cutShort returns the ending with why it was cut short, if it was.
func (e Ending) cutShort(why string) Ending {
	if why != "" {
		e.Cause, e.Detail = CutShort, why
	}
	return e
}

// stoppedByUs reports that our own stop ended every owner.
func (r Record) stoppedByUs(e Ending) bool {
	if len(r.Stopped) == 0 || slices.ContainsFunc(r.Owners, func(id proc.Identity) bool { return !slices.Contains(r.Stopped, id) }) {
		return false
	}
	if r.StopLease.IsZero() {
		return true
	}
	// The stop has not reported its end, and may have been killed. It explains only what it could have caused.
	crashed := e.Exit != nil && !slices.Contains([]syscall.Signal{0, syscall.SIGTERM, syscall.SIGKILL}, syscall.Signal(e.Exit.Signal))
	return e.Time.Before(r.StopLease.Time) && !crashed
}

// Fate says whether a conversation that lost its owner is down or ended, and why. It is the one place that decides.
func (r Record) Fate(e Ending) (model.State, string) {
	exitedWell := e.Exit != nil && e.Exit.Code == 0
	switch {
	case r.stoppedByUs(e):
		return model.Ended, "stopped by agentwall"
	case e.Cause == CutShort:
		return model.Down, e.Detail
	case e.Cause == OwnerLivedOn:
		return model.Ended, "its owner closed it and lived on"
	case e.Cause == NoConversation:
		return model.Ended, "ended before anything was said in it"
	case e.Exit != nil && e.Exit.Killed():
		return model.Down, e.Exit.String()
	case e.Cause == Rebooted:
		return model.Down, "was running when the machine went down"
	case e.Cause == MarkerLeft:
		return model.Down, "died without removing its marker"
	case r.Headless && !r.Pinned && (e.Cause != OpenTurn || exitedWell):
		return model.Ended, "its headless run finished"
	case e.Cause == OpenTurn:
		return model.Down, "ended in the middle of a turn"
	case e.Together > 0:
		return model.Down, "ended together with " + units.Count(e.Together, "other session")
	case r.Pinned:
		return model.Down, "ended while pinned"
	case e.Exit != nil:
		return model.Ended, "ended with " + e.Exit.String()
	case r.HasPrivateHome():
		return model.Down, "ended in its container, whose files can no longer show a clean exit"
	}
	return model.Ended, "ended with no sign of trouble"
}

// Signs are what a dead session's files and processes show. They also are how the state folder spells a cause.
type Signs struct {
	OpenTurn       bool `json:"open_turn,omitempty"`
	MarkerLeft     bool `json:"claim_left,omitempty"`
	Rebooted       bool `json:"rebooted,omitempty"`
	OwnerLivedOn   bool `json:"moved,omitempty"`
	Quit           bool `json:"quit,omitempty"`
	NoConversation bool `json:"no_conversation,omitempty"`
}

// Cause picks the weightiest sign. A restart alone is none for a headless run, which has most likely finished long before.
func (s Signs) Cause(headless bool) Cause {
	switch {
	case s.OwnerLivedOn:
		return OwnerLivedOn
	case s.NoConversation:
		return NoConversation
	case s.Quit:
		return Quit
	case s.Rebooted && (s.MarkerLeft || s.OpenTurn || !headless):
		return Rebooted
	case s.MarkerLeft:
		return MarkerLeft
	case s.OpenTurn:
		return OpenTurn
	}
	return NoSign
}
