package agents

import (
	"fmt"
	"path/filepath"
	"time"

	"agentwall/locks"
	"agentwall/proc"
)

// base answers for an agent that has nothing to say.
type base struct{}

func (base) Traits() Traits { return Traits{} }

func (base) Root(string, Env) string { return "" }

func (base) Places(Site) []locks.Place { return nil }

func (base) Recognise(proc.Program) (Sighting, bool) { return Sighting{}, false }

func (base) Mark(Env) (Mark, bool) { return Mark{}, false }

func (base) Describe(locks.Conversation, Look) locks.Summary { return locks.Summary{} }

func (base) Stopper(locks.Conversation, int, string) (*Stopper, error) { return nil, nil }

func (base) Find(string, string, *locks.Reader) []locks.Conversation { return nil }

func (base) Calls(string, time.Time) []Call { return nil }

func (base) Failure(locks.Conversation, *locks.Reader) string { return "" }

func (base) Resume(c locks.Conversation, _ string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{}, &Obstacle{
		Reason: fmt.Sprintf("%s has no way to resume a session", c.Agent),
		Hint:   "start it again as you usually do",
	}
}

// rootFrom is the folder that a variable names, or else the default under home.
func rootFrom(env Env, variable, home string, standard ...string) string {
	if dir := env[variable]; filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(append([]string{home}, standard...)...)
}

// profileEnv sets a profile's variable, or unsets it for the default profile, where setting it can move other files.
func profileEnv(variable, root, standard string) Env {
	if root == standard {
		root = ""
	}
	return Env{variable: root}
}

func one(claim locks.Claim) []locks.Claim { return []locks.Claim{claim} }

// Plain stands for the program behind a plain pid or lock file, of which nothing is known.
type Plain struct{ base }

// Name implements Agent.
func (Plain) Name() string { return locks.PlainAgent }

// bareMark names no session. It suits a variable that a program we cannot recognise may set too: it
// makes no leftover, and keeps an outer agent's mark from claiming the process.
func bareMark(present bool) (Mark, bool) { return Mark{}, present }

// serviceClaim makes a claim that of a daemon which takes no kernel lock.
func serviceClaim(claim locks.Claim, name string) locks.Claim {
	claim.Role, claim.NeverLocked, claim.Activity.Name = locks.Daemon, true, locks.Excerpt(name)
	return claim
}

func neverPrompted(agent, program string) error {
	return &Obstacle{
		Reason: agent + " has no transcript of it, as when a session was never given a prompt",
		Hint:   "there is no conversation to bring back: start a new one with `" + program + "`",
	}
}
