package proc

import (
	"time"
)

// Process is one entry of the kernel's process table.
type Process struct {
	Identity
	PPID    int
	Session int    // the kernel session, 0 if unknown
	TTY     uint64 // the controlling terminal, 0 for none
	Comm    string // the kernel's short name, which a program can set at will
	Started time.Time
	RSS     uint64
	CPUTime time.Duration

	Zombie  bool // dead, with no living thread
	Exiting bool // on its way out: it runs no more of its own code
	Stopped bool
	Kernel  bool // a kernel thread
	Private bool // the kernel hides its program from us, as it does another user's
}

// IsParentOf reports that a process is another's parent. A parent is never the younger, which rules out a number
// that was reused between two reads. Nor is it a zombie, whose children have been adopted since they were read.
func (p *Process) IsParentOf(child *Process) bool {
	return p.PID == child.PPID && p.PID != child.PID && !p.Zombie && startedNoLater(p.Start, child.Start)
}

// Presence is what a pid's number stands for now.
type Presence int

// What looking a pid up can find.
const (
	Absent Presence = iota
	Present
	// Hidden exists, but its start time cannot be read.
	Hidden
	// Thread is a thread of some other process.
	Thread
)

// TerminalGone is what Orphaned says of a process that wrote to a terminal, and not to its launcher.
const TerminalGone = "its terminal is gone"
