package locks

import (
	"time"

	"agentwall/proc"
)

// Status is the verdict on a claim's owner.
type Status string

// The four statuses.
const (
	Live         Status = "live"
	Inconclusive Status = "inconclusive"
	Reused       Status = "reused"
	Stale        Status = "stale"
)

// Statuses are in order of precedence: a session has the first that any of its claims has.
var Statuses = []Status{Live, Inconclusive, Reused, Stale}

// Gone reports that the owner is proven not to be there.
func (s Status) Gone() bool { return s == Stale || s == Reused }

// Label is the status as a person reads it.
func (s Status) Label() string {
	if s == Reused {
		return "reused PID"
	}
	return string(s)
}

// Role is what a claim's owner is to the sessions around it.
type Role string

// The roles. An owner with no role is an agent, or the holder of a plain lock.
const (
	// Editor is never signalled.
	Editor Role = "editor"
	// Daemon serves many sessions, and belongs to the tree of none.
	Daemon Role = "daemon"
	// Guard protects a file, and says nothing about the process's work.
	Guard Role = "guard"
)

// StartKind is the form in which a claim records its owner's start time.
type StartKind int

// The forms of a start time.
const (
	NoStart      StartKind = iota
	StartTicks             // Linux: field 22 of stat
	StartMicros            // macOS: microseconds since 1970
	StartClock             // ps's lstart text, as whole seconds since 1970
	StartUnknown           // present, in a form that we do not know
)

// Start is the owner's start time as its claim records it.
type Start struct {
	Kind  StartKind
	Value uint64
}

// Origin is where a claim says that its pid is valid. A field is empty if the claim does not record it.
type Origin struct {
	OS        string
	Host      string
	MachineID string
	Namespace uint64
	Boot      string
}

// Removal is the conditions under which a claim's file may be reaped.
type Removal struct {
	// Never is why this file must stay whatever its verdict.
	Never string
	// NamedOnly is why this file is reaped only when a person names it.
	NamedOnly string
	// Companions are files that are removed together with the claim.
	Companions []string
	// Coordinator is the agent's own lock, held exclusively during removal.
	Coordinator string
	// WholeSession keeps the file until every claim of its session is proven dead.
	WholeSession bool
	// Quiescent keeps the file while any process of its agent runs.
	Quiescent bool
	// Order sorts the files of one session, lowest first.
	Order int
}

// Claim is a file, or a recognised process, saying that a process owns something.
type Claim struct {
	// Path is File.Path with any secret in the file's name masked. It is otherwise raw. A process claim has no path.
	Path string
	PID  int
	Kind string
	Verdict

	File    proc.File
	Agent   string
	Role    Role
	Removal Removal
	// Entry tells apart the claims of a file that holds several.
	Entry string

	// Flaw is why no pid could be read.
	Flaw string
	// NamePID is a pid in the file's name.
	NamePID int
	Start   Start
	Origin  Origin
	Written time.Time

	// LockOnly says that the format is owned by kernel lock alone.
	LockOnly bool
	// NeverLocked says that the format's writer takes no kernel lock, which spares a costly search.
	NeverLocked bool
	// HoldFile is a sibling whose kernel lock counts as this file's.
	HoldFile string
	// Follows is the file whose verdict this one takes while it is empty.
	Follows string
	// Lingers says that a clean exit leaves this file too, so it is no sign of a crash.
	Lingers bool

	// Blocks is what cannot be done while the file is there, such as "updates".
	Blocks string
	// Brief is how long the lock may be held in ordinary work. See Passing.
	Brief time.Duration
	// OpenedBy names the program that keeps the file open while it holds it.
	OpenedBy string
	// Unfamiliar names a field that we do not know, and the agent's version. Newer says that it may bear on who the owner is.
	Unfamiliar string
	Newer      bool

	// Conversation is what the claim is about, and Activity what it says of the work.
	Conversation Conversation
	Activity     Activity
}

// Time is the earlier of the recorded time and the mtime.
func (c Claim) Time() time.Time {
	if !c.Written.IsZero() && (c.File.ModTime.IsZero() || c.Written.Before(c.File.ModTime)) {
		return c.Written
	}
	return c.File.ModTime
}

// NamedIdentity is the process that a claim names, with its start if the claim has that in the kernel's own units.
func (c Claim) NamedIdentity() proc.Identity {
	if c.Start.Kind == StartTicks || c.Start.Kind == StartMicros {
		return proc.Identity{PID: c.PID, Start: c.Start.Value}
	}
	return proc.Identity{PID: c.PID}
}

// IsFile tells a file from a recognised process.
func (c Claim) IsFile() bool { return c.File.Path != "" }

// Verdict is the judgement on a claim's owner.
type Verdict struct {
	Status Status
	Reason string
	// Rule is the line of the verdict table that matched, 0 for a process claim.
	Rule    int
	Expired bool
	// Evidence is what was compared, a fact a line.
	Evidence []string

	// Owner is the living owner, where one can be seen.
	Owner proc.Identity
	// Departed is the owner, if that was seen in a container and has exited.
	Departed *Departed
	// NoSignal is why the pid in a live claim must not be signalled.
	NoSignal string
}
