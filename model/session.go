package model

import (
	"slices"

	"agentwall/proc"
	"agentwall/proc/terminal"
	"agentwall/proc/tmux"
)

// Flag is something about a session that deserves a look.
type Flag string

// The flags.
const (
	Duplicate Flag = "duplicate"
	Orphan    Flag = "orphan"
	Leftovers Flag = "leftovers"
	Expired   Flag = "expired"
	Pinned    Flag = "pinned"
	// Unreachable marks a row that is as it was last seen, because its host has fallen silent.
	Unreachable Flag = "unreachable"
	// StraySignal marks a session whose fence has lately refused a signal.
	StraySignal Flag = "stray-signal"

	// TurnFailed marks a session whose last turn ended in an error, and Limited one that a plan or rate limit holds.
	TurnFailed Flag = "failed"
	Limited    Flag = "limited"
	// Stalled marks a working session that is retrying, or has long done nothing.
	Stalled Flag = "stalled"
	// Runaway marks an idle or dead session whose processes keep a core busy.
	Runaway Flag = "runaway"
	// Finished marks a session whose turn ended well, and at which nobody has looked since.
	Finished Flag = "finished"
)

// Troubles are the flags that come with a cause, the most pressing first.
var Troubles = []Flag{TurnFailed, Limited, Stalled, Runaway, Finished}

// Trouble is the most pressing flag of trouble that a session has, or "".
func (s Session) Trouble() Flag {
	if i := slices.IndexFunc(Troubles, s.Has); i >= 0 {
		return Troubles[i]
	}
	return ""
}

// InTrouble reports a flag of trouble other than Finished, which is good news.
func (s Session) InTrouble() bool {
	trouble := s.Trouble()
	return trouble != "" && trouble != Finished
}

// StateWord is the state as a person reads it. A flag of trouble says more than any state but down.
func (s Session) StateWord() string {
	if trouble := s.Trouble(); trouble != "" && s.State != Down {
		return string(trouble)
	}
	return string(s.State)
}

// Member is a process of a session's tree.
type Member struct {
	proc.Identity
	PPID  int     `json:"ppid"`
	Name  string  `json:"name"`
	RSS   uint64  `json:"rss"`
	CPU   float64 `json:"cpu"`
	Ports []int   `json:"ports,omitempty"`
	// Owner marks a session's owner, and Leftover a process that outlived one.
	Owner    bool `json:"owner,omitempty"`
	Leftover bool `json:"leftover,omitempty"`
	// Why is how the process came to be counted, or why it is spared.
	Why string `json:"why"`
	// Pane and State tell the owners of a duplicate apart.
	Pane  *tmux.Pane `json:"pane,omitempty"`
	State State      `json:"state,omitempty"`
	// Of is the owner that the process is or was under.
	Of proc.Identity `json:"-"`
}

// Identities lists who some members are.
func Identities(members []Member) []proc.Identity {
	ids := make([]proc.Identity, len(members))
	for i, m := range members {
		ids[i] = m.Identity
	}
	return ids
}

// Whereabouts is Why, with the state and pane of one of several owners.
func (m Member) Whereabouts() string {
	text := m.Why
	if m.State != "" {
		text += ", " + string(m.State)
	}
	if m.Pane != nil {
		text += ", in pane " + m.Pane.Label
	}
	return text
}

// Session is one row: a conversation with all its claims, or a lock that belongs to none.
type Session struct {
	ID        string `json:"id"`
	Agent     string `json:"agent"`
	SessionID string `json:"session_id"`
	Name      string `json:"name"`
	Cwd       string `json:"cwd"`
	User      string `json:"user"`
	Host      string `json:"host"`
	Status    Status `json:"status"`
	Reason    string `json:"reason"`
	State     State  `json:"state"`
	Flags     []Flag `json:"flags"`

	Claims    []Claim  `json:"claims"`
	Processes []Member `json:"processes"`
	// Spared are where the tree ends: they and all under them are not the session's.
	Spared []Member `json:"spared,omitempty"`

	// LikelySessionID is a guess at the session of a row that has no id. It is shown, and directs no action.
	LikelySessionID string `json:"likely_session_id,omitempty"`
	// NoResume is set if the agent has no way to resume a session.
	NoResume bool `json:"no_resume,omitempty"`
	// NoControl is set if agentwall has no way to answer, interrupt or prompt this kind of agent.
	NoControl bool `json:"no_control,omitempty"`
	// Via is the host or user that the row was fetched from, and "" for our own.
	Via string `json:"via,omitempty"`
	// Container names the container or sandbox that the owner runs in, or ran in.
	Container string `json:"container,omitempty"`
	// Fence is set while the session runs under `agentwall run --fence`.
	Fence *Fence `json:"fence,omitempty"`
	// Lock marks a row that is no conversation.
	Lock  bool   `json:"lock,omitempty"`
	Role  Role   `json:"role,omitempty"`
	Since Moment `json:"since,omitzero"`
	Doing string `json:"doing,omitempty"`
	// Request is set while the session waits for a call to be allowed.
	Request *OpenRequest `json:"request,omitempty"`
	// Cause is why the session counts as down or ended, or else why it has its flag of trouble.
	Cause string `json:"cause,omitempty"`
	// ResetsAt is when the limit on a limited session ends, if its agent has recorded that.
	ResetsAt Moment `json:"resets_at,omitzero"`
	// LastPrompt and LastReply are the start of what the person and the agent said last.
	LastPrompt string `json:"last_prompt,omitempty"`
	LastReply  string `json:"last_reply,omitempty"`
	// WholeReply has the lines of the reply that finished a turn, where LastReply is only a part or has lost its line breaks.
	WholeReply []string `json:"whole_reply,omitempty"`
	// LastCalls are the latest tool calls, oldest first.
	LastCalls []string `json:"last_calls,omitempty"`
	// Dismissed marks a dead row that a person has put out of sight.
	Dismissed bool `json:"dismissed,omitempty"`

	// Usage is nil if no model call of the session is on record.
	Usage *SessionUsage `json:"usage,omitempty"`

	Model  string  `json:"model,omitempty"`
	Tokens int     `json:"context_tokens,omitempty"`
	Window int     `json:"context_window,omitempty"`
	RSS    uint64  `json:"rss"`
	CPU    float64 `json:"cpu"`
	Ports  []int   `json:"ports,omitempty"`
	Branch string  `json:"branch,omitempty"`
	// Project is the name of the repository that holds Cwd, or else of Cwd itself. ProjectRoot tells two of one name apart.
	Project     string `json:"project,omitempty"`
	ProjectRoot string `json:"project_root,omitempty"`
	// Checkout is the top of the git work tree that holds Cwd.
	Checkout string `json:"checkout,omitempty"`
	// SharesCheckout are the ids of the other live agents in that work tree.
	SharesCheckout []string   `json:"shares_checkout,omitempty"`
	Pane           *tmux.Pane `json:"pane,omitempty"`
	// PaneUnknown says that a pane may show the session, but that it cannot be told which.
	PaneUnknown bool `json:"pane_unknown,omitempty"`
	// Terminal is the innermost terminal that shows the session. TerminalUnknown says that one may, but that it cannot be told which.
	Terminal        *terminal.Terminal `json:"terminal,omitempty"`
	TerminalUnknown bool               `json:"terminal_unknown,omitempty"`
	// Background says that the session is still loaded, but that its terminal has closed or moved on to another.
	Background bool `json:"background,omitempty"`
}

// Ref names the row on a wall of several hosts and users, where two can have one id.
func (s Session) Ref() string { return Ref(s.Via, s.ID) }

// Has reports whether the session carries a flag.
func (s Session) Has(flag Flag) bool { return slices.Contains(s.Flags, flag) }

// Raise sets a flag once.
func (s *Session) Raise(flag Flag) {
	if !s.Has(flag) {
		s.Flags = append(s.Flags, flag)
	}
}

// Leftovers are the session's processes that outlived their owner.
func (s Session) Leftovers() []Member {
	return slices.DeleteFunc(slices.Clone(s.Processes), func(m Member) bool { return !m.Leftover })
}
