package model

import (
	"cmp"
	"slices"
	"time"
)

// State is what a session is doing, or what became of it.
type State string

// The states.
const (
	Working   State = "working"
	Waiting   State = "waiting"
	Idle      State = "idle"
	Suspended State = "suspended"
	Unknown   State = "unknown"
	Down      State = "down"
	Ended     State = "ended"
)

// States lists every state.
var States = []State{Down, Waiting, Working, Idle, Suspended, Unknown, Ended}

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
)

// FoldAfter is how long a dead row stays in plain view.
const FoldAfter = 24 * time.Hour

// Conversation is what it takes to find a session's files and to resume it.
type Conversation struct {
	Agent     string `json:"agent"`
	SessionID string `json:"session_id,omitempty"`
	// Likely is the session that a process which names none seems to have. It is shown, and never directs an action.
	Likely string `json:"likely,omitempty"`
	// Root is the agent's profile folder.
	Root string `json:"root,omitempty"`
	Cwd  string `json:"cwd,omitempty"`
	// Flags are the launch flags that passed the agent's allow-list.
	Flags []string `json:"flags,omitempty"`
	// Headless runs to completion with no person at a terminal.
	Headless bool `json:"headless,omitempty"`
	// Job is set for a worker that a supervisor would respawn.
	Job string `json:"job,omitempty"`
	// RunName is set when the agent runs under `agentwall run`.
	RunName string `json:"run_name,omitempty"`
}

// Fill takes from other whatever c does not know.
func (c *Conversation) Fill(other Conversation) {
	c.Agent = cmp.Or(c.Agent, other.Agent)
	c.SessionID = cmp.Or(c.SessionID, other.SessionID)
	c.Likely = cmp.Or(other.Likely, c.Likely)
	c.Root = cmp.Or(c.Root, other.Root)
	c.Cwd = cmp.Or(c.Cwd, other.Cwd)
	c.Job = cmp.Or(c.Job, other.Job)
	c.RunName = cmp.Or(c.RunName, other.RunName)
	c.Headless = c.Headless || other.Headless
	if c.Flags == nil {
		c.Flags = other.Flags
	}
}

// Activity is what an agent's files say of its work. Its text has passed Summary.
type Activity struct {
	Name  string
	State State
	Since time.Time
	// Doing is the open tool call, or what the session waits for.
	Doing string
	Model string
	// Tokens of Window are in use.
	Tokens, Window int
	// OpenTurn says that the record stops in the middle of a turn.
	OpenTurn bool
	// LastWrite is when the agent last wrote its record.
	LastWrite time.Time
}

// Fill takes from other whatever a does not know.
func (a *Activity) Fill(other Activity) {
	a.Name = cmp.Or(a.Name, other.Name)
	a.Doing = cmp.Or(a.Doing, other.Doing)
	a.Model = cmp.Or(a.Model, other.Model)
	a.Tokens, a.Window = cmp.Or(a.Tokens, other.Tokens), cmp.Or(a.Window, other.Window)
	a.OpenTurn = a.OpenTurn || other.OpenTurn
	if a.State == "" {
		a.State, a.Since = other.State, other.Since
	}
	if a.LastWrite.IsZero() {
		a.LastWrite = other.LastWrite
	}
}

// Member is a process of a session's tree.
type Member struct {
	Identity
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
	// Of is the owner that the process is or was under.
	Of Identity `json:"-"`
}

// Pane is a tmux pane.
type Pane struct {
	Socket string `json:"socket"`
	ID     string `json:"id"`
	// Label is session:window.pane.
	Label string `json:"label"`
	Title string `json:"-"`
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

	// Via is the host or user that the row was fetched from, and "" for our own.
	Via string `json:"via,omitempty"`
	// Lock marks a row that is no conversation.
	Lock  bool   `json:"lock,omitempty"`
	Role  Role   `json:"role,omitempty"`
	Since Moment `json:"since,omitzero"`
	Doing string `json:"doing,omitempty"`
	// Cause is why the session counts as down or ended.
	Cause string `json:"cause,omitempty"`
	// Dismissed marks a dead row that a person has put out of sight.
	Dismissed bool `json:"dismissed,omitempty"`

	Model  string  `json:"model,omitempty"`
	Tokens int     `json:"context_tokens,omitempty"`
	Window int     `json:"context_window,omitempty"`
	RSS    uint64  `json:"rss"`
	CPU    float64 `json:"cpu"`
	Ports  []int   `json:"ports,omitempty"`
	Branch string  `json:"branch,omitempty"`
	// Checkout is the top of the git work tree that holds Cwd.
	Checkout string `json:"checkout,omitempty"`
	// SharesCheckout are the ids of the other live agents in that work tree.
	SharesCheckout []string `json:"shares_checkout,omitempty"`
	Pane           *Pane    `json:"pane,omitempty"`

	// Owners are the living owners that can be seen.
	Owners []Identity `json:"-"`
	// Shared says that the owner is a daemon, which is no part of this session's tree.
	Shared bool `json:"-"`
	// Outside says that the session is evidence only: it is not shown, and not acted on.
	Outside bool `json:"-"`
	// Conversation holds real paths, where Cwd above is cleaned for show.
	Conversation Conversation `json:"-"`
	Activity     Activity     `json:"-"`
}

// Ref names the row on a wall of several hosts and users, where two can have one id.
func (s Session) Ref() string {
	if s.Via == "" {
		return s.ID
	}
	return "@" + s.Via + " " + s.ID
}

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

// Folded reports a dead row that is old and harmless enough to be counted and not shown.
func (s Session) Folded(now time.Time) bool {
	return s.Status.Gone() && len(s.Processes) == 0 && (s.Dismissed || !s.Since.IsZero() && now.Sub(s.Since.Time) > FoldAfter)
}

// NeedsPerson reports a row that will not mend itself.
func (s Session) NeedsPerson(now time.Time) bool { return s.Urgency(now) <= urgentUpTo }

const urgentUpTo = 3

// Urgency ranks rows for the wall, lowest first.
func (s Session) Urgency(now time.Time) int {
	if s.Has(Unreachable) {
		// What it needed when it was last seen cannot be known now, nor given.
		return 50
	}
	for rank, holds := range []bool{
		s.State == Down && !s.Folded(now),
		s.Has(Duplicate) || s.Has(Orphan),
		s.State == Waiting,
		s.Has(Leftovers),
		s.Status == Inconclusive && !s.Lock,
		s.State == Suspended,
		s.State == Working,
		s.Status == Live && !s.Lock,
		s.Status == Inconclusive,
		s.Status == Live,
		!s.Folded(now),
	} {
		if holds {
			return rank
		}
	}
	return 99
}

// SortByUrgency puts the rows that need a person first.
func SortByUrgency(sessions []Session, now time.Time) {
	// Rows are large, so their places are sorted and each is moved once.
	ranks, places := make([]int, len(sessions)), make([]int, len(sessions))
	for i := range sessions {
		ranks[i], places[i] = sessions[i].Urgency(now), i
	}
	slices.SortFunc(places, func(i, j int) int {
		a, b := &sessions[i], &sessions[j]
		if ranks[i] != ranks[j] || a.Name != b.Name {
			return cmp.Or(ranks[i]-ranks[j], cmp.Compare(a.Name, b.Name))
		}
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.ID, b.ID), i-j)
	})
	unsorted := slices.Clone(sessions)
	for to, from := range places {
		sessions[to] = unsorted[from]
	}
}

// Filed reports that a file, and not just a process, shows a living owner.
func (s Session) Filed() bool {
	return slices.ContainsFunc(s.Claims, func(c Claim) bool { return c.IsFile() && c.Status == Live && c.Role == "" })
}
