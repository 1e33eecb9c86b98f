package model

import (
	"time"
)

// FirstNamespace is the pid namespace that every Linux machine boots into.
const FirstNamespace = 0xEFFFFFFC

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

// name leaves out the host name of a Mac, which changes with the network.
func (m Machine) name() string {
	if m.MachineID == "" && m.OS == "linux" {
		return m.Host
	}
	return m.MachineID
}
