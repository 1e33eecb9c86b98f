package model

import "time"

// Call is one tool call in an agent's own record. Its text has passed Summary.
type Call struct {
	Agent     string `json:"agent"`
	SessionID string `json:"session_id"`
	// Name is the session's, where it is known.
	Name string `json:"name,omitempty"`
	// SubAgent marks a call that a sub-agent of the session made.
	SubAgent bool   `json:"sub_agent,omitempty"`
	Text     string `json:"text"`
	Start    Moment `json:"start"`
	// End is missing for a call with no result on record.
	End Moment `json:"end,omitzero"`
	// Open says that it was running at the moment in question.
	Open bool `json:"open"`
	// Outcome is ran, refused or unanswered. It is missing where the record does not tell.
	Outcome string `json:"outcome,omitempty"`
}

// Postmortem is what is known of one moment.
type Postmortem struct {
	Version int    `json:"version"`
	Time    Moment `json:"time"`
	// After is set when nobody was watching: it happened between After and Time.
	After Moment `json:"after,omitzero"`
	// Unseen says that nobody saw the death, and that Time is the session's last sign of life.
	Unseen bool `json:"unseen,omitempty"`
	// Restart is when the machine started, if that was soon after.
	Restart Moment `json:"restart,omitzero"`
	// Died has each session's exit only if that was seen. No sender is ever known.
	Died []EventSession `json:"died"`
	// Survived are the sessions that were live before and after.
	Survived []EventSession `json:"survived"`
	// StillRunning are the pids of the processes that outlived the dead, and run now.
	StillRunning []int `json:"still_running,omitempty"`
	// Calls has the open ones first, and then the nearest.
	Calls []Call `json:"calls"`
	// Refused are the events of the signals that fences held back around that moment.
	Refused []Event `json:"refused,omitempty"`
	// Journal is the command that shows the system's log of that second.
	Journal string `json:"journal"`
}

// LongestCall is how far back a tool call that was still open is looked for.
const LongestCall = 6 * time.Hour

// Death names the last death of one session.
type Death struct {
	// Via and ID are those of the session's row.
	Via string `json:"via,omitempty"`
	ID  string `json:"id"`
	// Mass asks for the last mass death that the session was in, even if it has died again since.
	Mass bool `json:"mass,omitempty"`
}
