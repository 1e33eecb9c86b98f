package agents

import (
	"time"

	"agentwall/locks"
	"agentwall/proc"
)

// Plain stands for the program behind a plain pid or lock file, of which nothing is known.
type Plain struct{}

// Name implements Agent.
func (Plain) Name() string { return locks.PlainAgent }

// Traits implements Agent.
func (Plain) Traits() Traits { return Traits{} }

// Root implements Agent.
func (Plain) Root(string, Env) string { return "" }

// Places implements Agent.
func (Plain) Places(Site) []locks.Place { return nil }

// Recognise implements Agent.
func (Plain) Recognise(proc.Program) (Recognition, bool) { return Recognition{}, false }

// Mark implements Agent.
func (Plain) Mark(Env) (Mark, bool) { return Mark{}, false }

// Describe implements Agent.
func (Plain) Describe(locks.Conversation, Look) locks.Summary { return locks.Summary{} }

// Stopper implements Agent.
func (Plain) Stopper(locks.Conversation, int, string) (*Stopper, error) { return nil, nil }

// Find implements Agent.
func (Plain) Find(string, string, *locks.Reader) []locks.Conversation { return nil }

// Calls implements Agent.
func (Plain) Calls(string, time.Time) []Call { return nil }

// Failure implements Agent.
func (Plain) Failure(locks.Conversation, *locks.Reader) string { return "" }

// Resume implements Agent.
func (Plain) Resume(c locks.Conversation, _ string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{}, &Obstacle{Reason: c.Agent + " has no way to resume a session", Hint: "start it again as you usually do"}
}

// Control implements Agent.
func (Plain) Control() Control { return Control{} }
