package model

import (
	"time"

	"agentwall/locks"
)

// These are decided on the floor below, and leave the engine as they are.
type (
	// Status is the verdict on a claim's owner.
	Status = locks.Status
	// Role is what a claim's owner is to the sessions around it.
	Role = locks.Role
	// State is what a session is doing, or what became of it.
	State = locks.State
	// Problem is something that could not be read or watched.
	Problem = locks.Problem
)

// The statuses.
const (
	Live         = locks.Live
	Inconclusive = locks.Inconclusive
	Reused       = locks.Reused
	Stale        = locks.Stale
)

// The roles.
const (
	Editor = locks.Editor
	Daemon = locks.Daemon
	Guard  = locks.Guard
)

// The states. This set is closed: a new fact about a session is a flag.
const (
	Working         = locks.Working
	Waiting         = locks.Waiting
	Idle            = locks.Idle
	Unknown         = locks.Unknown
	Suspended State = "suspended"
	Down      State = "down"
	Ended     State = "ended"
)

// States lists every state.
var States = []State{Down, Waiting, Working, Idle, Suspended, Unknown, Ended}

// Claim is a file, or a recognised process, that says who owns a session, with the verdict on that owner.
type Claim struct {
	// Path has any secret in the file's name masked. A claim that is no file has none.
	Path   string `json:"path"`
	PID    int    `json:"pid"`
	Kind   string `json:"kind"`
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// Rule is the line of the verdict table that matched, or 0 for a claim that is no file.
	Rule    int  `json:"rule"`
	Expired bool `json:"expired,omitempty"`
	// Evidence is what was compared, a fact a line.
	Evidence []string `json:"evidence,omitempty"`
	Role     Role     `json:"role,omitempty"`
	// Blocks is what cannot be done while the file is there, such as "updates".
	Blocks string `json:"blocks,omitempty"`
	// NeverRemoved is why no reap takes this file, and NoSignal why no stop follows it to its live owner.
	NeverRemoved string `json:"never_removed,omitempty"`
	NoSignal     string `json:"no_signal,omitempty"`
}

// LaunchClaim is the kind of the claim that a process has while it owns a session only because a resume started it.
const LaunchClaim = "launch"

// LaunchPatience is how long a resumed agent may take to claim its session before it is reported as still starting.
const LaunchPatience = 20 * time.Second
