package agents

import (
	"agentwall/locks"
	"agentwall/proc"
)

// TerminalReader is for an agent whose terminals are clients, and whose files do not say which session each one shows.
type TerminalReader interface {
	// StartDialog says what a terminal asks of a person before it opens a session, or "".
	StartDialog(t Terminal) string
	// Locate finds the terminal of each session. The result is in the order of the sessions.
	Locate(sessions []Loaded, terminals []Terminal, files *locks.Reader) []Location
}

// Terminal is a running process whose Recognition has Client set.
type Terminal struct {
	Process *proc.Process
	Args    []string
	// Conversation is what its arguments, folder and profile say.
	Conversation locks.Conversation
	// Title and Screen are those of its tmux pane, and are empty outside tmux. Both may run tmux.
	Title  func() string
	Screen func() []string
}

// Loaded is a live session that a terminal may show.
type Loaded struct {
	locks.Summary
	// Owner is the process that runs it, and Recognition what that process is.
	Owner       proc.Identity
	Recognition Recognition
}

// Location is where a session is shown. The zero value says that the session is not one that terminals show.
type Location struct {
	// Terminal shows the session. It is zero if none does, or if it cannot be told which does.
	Terminal proc.Identity
	// Possible are the terminals that may show it, if it cannot be told which does.
	Possible []proc.Identity
	// Background says that the session is loaded, but that each terminal has another to show.
	Background bool
	// Deserted says that the session was started in a terminal, and that certainly none shows it now.
	Deserted bool
}

func (a *defined) StartDialog(t Terminal) string {
	if a.def.StartDialog == nil {
		return ""
	}
	return a.def.StartDialog(t)
}

func (a *defined) Locate(sessions []Loaded, terminals []Terminal, files *locks.Reader) []Location {
	if a.def.Locate == nil {
		return make([]Location, len(sessions))
	}
	return a.def.Locate(sessions, terminals, files)
}
