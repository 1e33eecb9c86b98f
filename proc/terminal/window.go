package terminal

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"agentwall/proc"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

// patience is how long a terminal may take to answer.
const patience = 3 * time.Second

// Window is a tmux pane, or a window of kitty or GNU screen. A method that acts first checks that it has the right one.
// Two values are equal if they are the same window.
type Window interface {
	// Capture returns what the window shows, as clean lines with credentials masked.
	Capture() ([]string, error)
	// Jump takes the person at our terminal to the window. If that takes a command in our terminal, it returns the command.
	Jump() (attach *proc.Command, err error)
	// Show brings the window to the front in a terminal that displays it already. It needs no terminal of ours.
	Show() error
	// AttachArgv is the command that shows the window in another terminal of its machine. It speaks to nobody.
	AttachArgv() ([]string, error)
	// InView reports that the person who runs us is looking at the window.
	InView() bool
}

var errClosed = errors.New("its window has closed")

// CanOpen reports a kitty or a GNU screen whose window can be addressed.
func (t Terminal) CanOpen() bool {
	return t.Kind == Kitty && t.Socket != "" || t.Kind == Screen && number(t.Window) != ""
}

// Open returns the window of a kitty or a GNU screen, and speaks to neither. For any other terminal the error says where to look.
func (t Terminal) Open() (Window, error) {
	switch {
	case t.CanOpen() && t.Kind == Kitty:
		return kittyWindow{t}, nil
	case t.CanOpen():
		return screenWindow{t}, nil
	case t.Kind == Kitty:
		return nil, fmt.Errorf("it is in %s, %w", t, ErrNoRemoteControl)
	case t.Name == "":
		return nil, fmt.Errorf("it is on %s: switch to it yourself", t)
	}
	return nil, fmt.Errorf("it is in %s: switch to it yourself", t)
}

// shown makes a screen's text safe to show, less the blank lines at its end.
func shown(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(text, " \n")) {
		lines = append(lines, safetext.Clean(strings.TrimRight(line, " \n")))
	}
	return redact.Lines(lines)
}
