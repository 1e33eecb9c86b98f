package model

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
	Stopped bool
	Kernel  bool // a kernel thread
}
