package model

import (
	"errors"

	"agentwall/proc/terminal"
)

// Why a session has no window, where no terminal can be named either.
var (
	ErrWhichPane     = errors.New("it cannot be told which tmux pane shows it")
	ErrWhichTerminal = errors.New("it cannot be told which terminal shows it")
	ErrNoTerminal    = errors.New("no terminal is known to show it")
)

// OpenWindow returns the pane or window that shows the session, on the session's own machine, and speaks to no terminal.
// The error says where the session is instead, as far as that is known.
func (s Session) OpenWindow() (terminal.Window, error) {
	switch {
	case s.Pane != nil:
		return terminal.OfPane(*s.Pane), nil
	case s.PaneUnknown:
		return nil, ErrWhichPane
	case s.Terminal != nil:
		return s.Terminal.Open()
	case s.TerminalUnknown:
		return nil, ErrWhichTerminal
	case s.Background:
		return nil, errors.New("no terminal shows it: `" + s.Agent + " resume " + s.SessionID + "` opens it")
	}
	return nil, ErrNoTerminal
}

// HasWindow reports that the session's screen can be read, and jumped to.
func (s Session) HasWindow() bool {
	return s.Pane != nil || s.Terminal != nil && s.Terminal.CanOpen()
}

// Place names the session's pane, or else its terminal and tty. It is "" if neither is known.
func (s Session) Place() string {
	switch {
	case s.Pane != nil:
		return "pane " + s.Pane.Label
	case s.Terminal != nil:
		return s.Terminal.String()
	}
	return ""
}
