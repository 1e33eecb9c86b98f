package proc

import (
	"time"
)

// FirstNamespace is the pid namespace that every Linux machine boots into.
const FirstNamespace = 0xEFFFFFFC

// Tick is the unit of Linux's start times. USER_HZ is 100 on every architecture that Go runs on.
const Tick = 10 * time.Millisecond

// BootClock is how the clock that a process reads start times by stands to ours. They differ across time namespaces.
type BootClock struct {
	Ahead   time.Duration
	Unknown bool
}

// Reads reports that a start which we read as ours can read as theirs by this clock.
func (b BootClock) Reads(ours, theirs uint64) bool {
	// Each side rounds down to a whole tick, so an offset between two ticks allows both.
	return b.Ahead != 0 && (time.Duration(theirs-ours)*Tick-b.Ahead).Abs() < Tick
}

// Machine is where we look from.
type Machine struct {
	OS        string // as Go names it
	Host      string
	MachineID string
	Boot      string
	BootTime  time.Time
	// Namespace is the inode of our pid namespace, 0 where there are none.
	Namespace uint64
}

// Name tells one machine from another. It leaves out the host name of a Mac, which changes with the network.
func (m Machine) Name() string {
	if m.MachineID == "" && m.OS == "linux" {
		return m.Host
	}
	return m.MachineID
}

// StartOf is when a process of this boot started, even if it has gone.
func (m Machine) StartOf(id Identity) time.Time {
	if m.OS == "darwin" {
		return time.UnixMicro(int64(id.Start))
	}
	return m.BootTime.Add(time.Duration(id.Start) * Tick)
}
