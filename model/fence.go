package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/proc/fence"
	"agentwall/proc/redact"
	"agentwall/proc/units"
)

// StrayFor is how long a session keeps the flag StraySignal after its fence refused one.
const StrayFor = 5 * time.Minute

// Fence is what a row knows of the fence that its session runs in.
type Fence struct {
	// Refused counts the signals that were held back since the run began.
	Refused int            `json:"refused"`
	Last    *RefusedSignal `json:"last,omitempty"`
}

// RefusedSignal is a signal that a fence held back. Its text has passed Summary.
type RefusedSignal struct {
	Time Moment `json:"time"`
	// Signal is a name such as SIGTERM, and Call the system call.
	Signal string          `json:"signal"`
	Call   string          `json:"call"`
	Reach  fence.Reach     `json:"reach"`
	Why    fence.Objection `json:"why"`
	// Target is the process that it was for, or one of those that it would have reached.
	Target Party `json:"target,omitzero"`
	Sender Party `json:"sender"`
	// Ancestry has the sender's parent first, and last the process that the agent started.
	Ancestry []Party `json:"ancestry,omitempty"`
	// Count is over 1 for the sum of a flood, of which this was the last.
	Count int `json:"count"`
}

// Party is the sender of a refused signal, an ancestor of it, or its target. A target has no command line.
type Party struct {
	PID     int    `json:"pid"`
	Name    string `json:"name"`
	Command string `json:"command,omitempty"`
}

// Masked is a copy that is masked again, as the release that stored or sent it may have known fewer kinds of secret.
func (r RefusedSignal) Masked() *RefusedSignal {
	r.Sender.Command, r.Ancestry = redact.Text(r.Sender.Command), slices.Clone(r.Ancestry)
	for i, p := range r.Ancestry {
		r.Ancestry[i].Command = redact.Text(p.Command)
	}
	return &r
}

// Brief is the signal and its target in a few words.
func (r RefusedSignal) Brief() string { return r.Signal + " to " + r.whom(r.Target.Name) }

func (r RefusedSignal) whom(process string) string {
	switch {
	case r.Reach == fence.Everyone:
		return "every process (pid -1)"
	case r.Reach == fence.OwnGroup:
		return "its own process group (pid 0)"
	case r.Reach == fence.OtherGroup:
		return "a process group"
	case r.Why == fence.Unidentified:
		return "a process that cannot be identified"
	case r.Why == fence.TheAgent:
		return "the agent"
	case r.Target.Name == "":
		return fmt.Sprint("pid ", r.Target.PID)
	}
	return process
}

// Sentence says what was refused, and who sent it. Nothing of a command line comes before its first colon.
func (r RefusedSignal) Sentence() string { return r.Summary() + ": sent by " + r.Sender.Command }

// Summary is Sentence without the sender, for where the lineage follows.
func (r RefusedSignal) Summary() string {
	what := r.Signal
	if r.Count > 1 {
		what = units.Count(r.Count, "more signal") + ", the last a " + r.Signal
	}
	// A colon in a name, as in "tmux: server", would be taken for the one before the sender.
	target := fmt.Sprintf("pid %d %s", r.Target.PID, strings.ReplaceAll(r.Target.Name, ":", ""))
	text := "the fence refused " + what + " to " + r.whom(target)
	if isGroup := r.Reach == fence.OwnGroup || r.Reach == fence.OtherGroup; isGroup && r.Target.PID != 0 {
		text += ", which has " + target + " in it"
	}
	return text
}

// Lineage is the sender and its ancestors, one to a line.
func (r RefusedSignal) Lineage() []string {
	lines := []string{fmt.Sprintf("sent by pid %d: %s", r.Sender.PID, r.Sender.Command)}
	for _, p := range r.Ancestry {
		lines = append(lines, fmt.Sprintf("under pid %d: %s", p.PID, p.Command))
	}
	return lines
}
