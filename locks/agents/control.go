package agents

import (
	"context"
	"time"

	"agentwall/locks"
	"agentwall/proc/screen"
)

// Control is how a person's answers and messages reach an agent. It only describes: package act makes the checks and acts.
type Control struct {
	// Channel is the agent's own way into a live session, or nil for a session that has none. It does no I/O itself.
	// Daemon is the pid of the shared daemon that runs the session, or 0.
	Channel func(c locks.Conversation, daemon int) Channel
	// Keyboard is used where there is no channel.
	Keyboard *Keyboard

	// Outcome reads from the agent's record what became of a request.
	Outcome func(c locks.Conversation, request locks.Request, files *locks.Reader) RequestOutcome
	// RecordsAllowedLate says that Outcome knows of an allowed call only once it has ended. Until then, a request that has
	// closed without being denied counts as allowed.
	RecordsAllowedLate bool
	// Prompts reads from the agent's record the whole text of each prompt since a time, oldest first.
	Prompts func(c locks.Conversation, since time.Time, files *locks.Reader) []string
}

// IsEmpty reports an agent that takes no answers and no messages.
func (c Control) IsEmpty() bool { return c.Channel == nil && c.Keyboard == nil }

// Channel speaks to an agent without its terminal. A method returns an Obstacle only if it has changed nothing.
type Channel interface {
	// Answer allows a request once or refuses it, and only while that very request is open.
	Answer(ctx context.Context, request locks.Request, allow bool) error
	// Interrupt ends the turn, and leaves the agent running.
	Interrupt(ctx context.Context) error
	// Send delivers text as one prompt.
	Send(ctx context.Context, text string) error
}

// Keyboard reads an agent's screen, and says which key does what there. Keys have tmux's names, such as "1", "Enter"
// and "Escape". Each function returns an Obstacle whenever the screen leaves any doubt.
type Keyboard struct {
	// AnswerKey is the one key that allows a request once, or that refuses it. The screen must show that request's dialog.
	AnswerKey func(shown screen.Screen, request locks.Request, allow bool) (string, error)
	// InterruptKeys end the turn. The screen must show a turn under way, and no dialog.
	InterruptKeys func(shown screen.Screen) ([]string, error)
	// CheckInputEmpty passes if the screen shows the agent's input box with nothing typed in it, and no dialog.
	CheckInputEmpty func(shown screen.Screen) error
	// CheckInputHolds passes if the input box has this pasted text and no other, and no dialog is open. Enter follows it.
	// Without it, Enter follows once CheckInputEmpty fails and the record says that the session is still idle.
	CheckInputHolds func(shown screen.Screen, text string) error
	// CheckPrompt refuses text that the input box would not take as a plain prompt, such as one of the agent's commands.
	CheckPrompt func(text string) error
}

// RequestOutcome is what an agent's record says of a request.
type RequestOutcome int

// The outcomes. StillOpen also stands for a record that does not tell yet.
const (
	StillOpen RequestOutcome = iota
	Allowed
	Denied
)
