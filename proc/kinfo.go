package proc

import (
	"bytes"
	"errors"
	"syscall"
	"time"

	"agentwall/proc/xnu"
)

// kinfo is the part of macOS's kinfo_proc that we use.
type kinfo struct {
	pid, ppid, flag, tty int32
	state                int8
	sec                  int64
	usec                 int32
	comm                 []byte
}

func (k kinfo) process() Process {
	micros := k.sec*1e6 + int64(k.usec)
	comm, _, _ := bytes.Cut(k.comm, []byte{0})
	p := Process{
		Identity: Identity{PID: int(k.pid), Start: uint64(micros)},
		PPID:     int(k.ppid),
		Comm:     string(comm),
		Started:  time.UnixMicro(micros),
		Zombie:   k.state == xnu.StateZombie,
		Stopped:  k.state == xnu.StateStopped,
		Kernel:   k.flag&xnu.FlagSystem != 0 && k.pid != 1,
	}
	if k.tty != xnu.NoTerminal {
		p.TTY = uint64(uint32(k.tty))
	}
	return p
}

// unreadPresence judges a pid whose record could not be read, from the error
// of getpgid. A failed read alone proves nothing: macOS reports a missing pid
// as EIO, and Linux hides other users' under hidepid.
func unreadPresence(getpgid error) Presence {
	if errors.Is(getpgid, syscall.ESRCH) {
		return Absent
	}
	return Hidden
}

// probe asks whether a pid exists without sending it anything.
func probe(pid int) Presence {
	if CheckPID(int64(pid)) != nil {
		return Absent
	}
	_, err := syscall.Getpgid(pid)
	return unreadPresence(err)
}
