package world

import (
	"reflect"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

// Question is what has to be read about one session. Package rows asks, and package scan answers.
type Question struct {
	Conversation locks.Conversation
	// Owner is the session's first living owner, or nil.
	Owner *Process

	// Transcript asks for the agent's own record of the session. The three fields after it are those of agents.Look.
	Transcript    bool
	Shared, Alone bool
	LatestTool    time.Time

	// Environment asks for the environment that the owner was started with.
	Environment bool
	// MayBeOrphans are the owners that are not meant to outlive their launchers.
	MayBeOrphans []proc.Identity
	// Processes are asked for their CPU time, and Leftovers for how much they have written.
	Processes, Leftovers []proc.Identity
}

// Answer is what was read for a Question.
type Answer struct {
	Transcript locks.Summary
	// Environment is nil if it could not be read. TmuxSocket is the server that it names.
	Environment *locks.Environment
	TmuxSocket  string
	// Orphaned has, for each of MayBeOrphans, how its output shows that its launcher died, or "".
	Orphaned []string
	// Location is where the session is shown, for an agent whose terminals are clients.
	Location agents.Location
	// CPUTime has what each of the Processes has used so far, in the same order.
	CPUTime []time.Duration
	// BytesWritten has what each of the Leftovers has written to disk so far.
	BytesWritten map[proc.Identity]float64
}

// SameAnswers reports that two scans were told the same, but for the counters that grow while a process runs.
func SameAnswers(before, after []Answer) bool {
	return slices.EqualFunc(before, after, func(a, b Answer) bool {
		a.CPUTime, a.BytesWritten = b.CPUTime, b.BytesWritten
		return reflect.DeepEqual(&a, &b)
	})
}
