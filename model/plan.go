package model

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agentwall/proc/units"
)

// Action is something that the core can do.
type Action string

// The actions.
const (
	Stop    Action = "stop"
	Reap    Action = "reap"
	Undo    Action = "undo"
	Resume  Action = "resume"
	Pin     Action = "pin"
	Unpin   Action = "unpin"
	Dismiss Action = "dismiss"

	// StopProcess stops a part of a session's tree. As an option of Stop, an older agentwall would ignore it and stop it all.
	StopProcess Action = "stop-process"

	Approve   Action = "approve"
	Deny      Action = "deny"
	Interrupt Action = "interrupt"
	Send      Action = "send"
)

// DefaultGrace is how long a process has between TERM and KILL.
const DefaultGrace = 5 * time.Second

// Request is an action with its targets and options.
type Request struct {
	Action  Action   `json:"action"`
	Targets []string `json:"targets,omitempty"`
	// Via is the peer that a request with no target is for.
	Via string `json:"via,omitempty"`

	// PID is the text of --pid, as typed: the core is what refuses a bad one.
	PID *string `json:"pid,omitempty"`
	// Port and Process say what StopProcess stops, as typed. Process is a pid, or an identity in the form PID@START.
	Port    *string `json:"port,omitempty"`
	Process *string `json:"process,omitempty"`
	// Leftovers stops only what outlived an owner.
	Leftovers bool          `json:"leftovers,omitempty"`
	Grace     time.Duration `json:"grace_ns,omitempty"`

	// All is every dead claim for reap, and every down session for resume.
	All     bool `json:"all,omitempty"`
	Expired bool `json:"expired,omitempty"`
	Force   bool `json:"force,omitempty"`

	Replace       bool `json:"replace,omitempty"`
	KeepLeftovers bool `json:"keep_leftovers,omitempty"`
	// Detach resumes in a tmux window, and not in the caller's terminal.
	Detach bool `json:"detach,omitempty"`

	// RequestID binds an approve or a deny to the open request that a person or a script has read.
	RequestID string `json:"request_id,omitempty"`
	// Text is the prompt to send, exactly as it was given.
	Text string `json:"text,omitempty"`
}

// Verb is what a step does.
type Verb string

// The verbs. Spare, Keep, Suspect, Omit and Warn touch nothing.
const (
	Signal  Verb = "stop"
	Ask     Verb = "ask"
	Remove  Verb = "remove"
	Restore Verb = "restore"
	Launch  Verb = "start"
	Note    Verb = "note"
	// Allow and Refuse answer a request, EndTurn interrupts, and Prompt sends a text.
	Allow   Verb = "allow"
	Refuse  Verb = "deny"
	EndTurn Verb = "end"
	Prompt  Verb = "send"

	Spare Verb = "spare"
	Keep  Verb = "keep"
	// Suspect names a daemon that the session may have started.
	Suspect Verb = "suspect"
	// Omit is a part of a launch that a resume leaves out, and Warn anything else that a person should know first.
	Omit Verb = "omit"
	Warn Verb = "warn"
)

// Step is one process or file in a plan, with what happens to it and why.
type Step struct {
	Verb Verb   `json:"verb"`
	What string `json:"what"`
	Why  string `json:"why"`
	// Session is the id of the row that the step belongs to.
	Session string `json:"session,omitempty"`
	PID     int    `json:"pid,omitempty"`
	Path    string `json:"path,omitempty"`
	// Args, Cwd and Ports describe a process in a plan. Args is masked and may be cut.
	Args  string `json:"args,omitempty"`
	Cwd   string `json:"cwd,omitempty"`
	Ports []int  `json:"ports,omitempty"`
	// Text is the whole request that is answered, or the whole prompt that is sent, masked and with its line breaks.
	// Whoever asks for consent must show all of it. A result never has it.
	Text string `json:"text,omitempty"`
	// Stop is the command that stops a suspect.
	Stop string  `json:"stop_command,omitempty"`
	Key  StepKey `json:"key,omitzero"`
	// Code is set if the step is a session that was refused, in a plan that goes on with the others.
	Code Code `json:"code,omitempty"`
	// Error is set in a result when the step did not succeed.
	Error string `json:"error,omitempty"`
}

// Acts reports whether the step changes anything.
func (s Step) Acts() bool { return !slices.Contains([]Verb{Spare, Keep, Suspect, Omit, Warn}, s.Verb) }

// Plan is what an action would do, or the refusal to do it. Making one changes nothing.
type Plan struct {
	// Request has its targets resolved to row ids and paths.
	Request Request  `json:"request"`
	Title   string   `json:"title"`
	Steps   []Step   `json:"steps"`
	Refusal *Refusal `json:"refusal,omitempty"`
	// Parts are the plans of the hosts and users that this one sums up.
	Parts []Part `json:"parts,omitempty"`
}

// Part is the plan that one peer's core made, or with no Via our own.
type Part struct {
	Via  string `json:"via"`
	Plan Plan   `json:"plan"`
}

// Empty reports that there is nothing to do.
func (p Plan) Empty() bool { return !slices.ContainsFunc(p.Steps, Step.Acts) }

// WithText is a copy of the plan in which its request, and that of each part, has another text to send.
func (p Plan) WithText(text string) Plan {
	p.Request.Text, p.Parts = text, slices.Clone(p.Parts)
	for i := range p.Parts {
		p.Parts[i].Plan = p.Parts[i].Plan.WithText(text)
	}
	return p
}

// Outcome is how an action went.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Failed  Outcome = "failed"
	Refused Outcome = "refused"
)

// Result is what applying a plan did.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Code is set if the outcome is Refused.
	Code    Code   `json:"code,omitempty"`
	Summary string `json:"summary"`
	Hint    string `json:"hint,omitempty"`
	// Next is what a person may want to do after an action that went well.
	Next  string `json:"next,omitempty"`
	Steps []Step `json:"steps"`
}

// NameSuspects adds a plan's suspects to its result, which would otherwise read as if nothing were left.
func (r *Result) NameSuspects(plan Plan) {
	var names, commands []string
	for _, step := range plan.Steps {
		if step.Verb == Suspect {
			// A result is kept in the history, where arguments have no place.
			step.Args = ""
			r.Steps, names, commands = append(r.Steps, step), append(names, step.What), append(commands, "`"+step.Stop+"`")
		}
	}
	if len(names) > 0 {
		them := "them"
		if len(names) == 1 {
			them = "it"
		}
		r.Summary += "; " + units.Count(len(names), "suspect") + " left running: " + List(names)
		r.Hint = cmp.Or(r.Hint, "if the session started "+them+", run "+List(commands))
	}
}

// SumResults makes one result of several. It is as bad as the worst.
func SumResults(results []Result) Result {
	total := Result{Outcome: Done, Steps: []Step{}}
	var summaries []string
	for _, result := range results {
		summaries, total.Steps = append(summaries, result.Summary), append(total.Steps, result.Steps...)
		total.Hint, total.Next = cmp.Or(total.Hint, result.Hint), cmp.Or(total.Next, result.Next)
		if result.Outcome != Done && total.Outcome != Failed {
			total.Outcome, total.Code = result.Outcome, result.Code
		}
	}
	total.Summary = cmp.Or(strings.Join(summaries, "; "), "nothing to do")
	return total
}
