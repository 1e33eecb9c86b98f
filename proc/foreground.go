package proc

import "golang.org/x/sys/unix"

// InForeground reports that this very process runs, and belongs to the job that has its terminal.
func InForeground(id Identity) bool {
	group, err := unix.Getpgid(id.PID)
	hasTerminal := err == nil && group == foregroundGroup(id.PID)
	p, _ := Lookup(id.PID)
	return hasTerminal && p.Identity == id && !p.Zombie && !p.Exiting && !p.Stopped
}
