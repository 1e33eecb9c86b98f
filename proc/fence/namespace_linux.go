package fence

import (
	"errors"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// ourPID is our number for the process that the sender knows by this one, or 0 if there is none.
func (s sender) ourPID(number int) int {
	if s.depth == 0 {
		return number
	}
	pid, err := s.askKernel(number)
	if err == nil || errors.Is(err, unix.ESRCH) {
		return pid
	}
	return s.search("NSpid", number)
}

// ourGroup is our number for the process group that the sender knows by this one, or 0 if there is none.
func (s sender) ourGroup(number int) int {
	if s.depth == 0 {
		return number
	}
	if leader, err := s.askKernel(number); err == nil {
		return leader
	}
	// A group outlives its leader.
	if member := s.search("NSpgid", number); member != 0 {
		id, _ := unix.Getpgid(member)
		return id
	}
	return 0
}

// askKernel translates a pid in one step, which takes Linux 6.11.
func (s sender) askKernel(number int) (int, error) {
	namespace, err := unix.Open(proc.Path(s.thread, "ns/pid"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(namespace)
	pid, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(namespace), unix.NS_GET_TGID_FROM_PIDNS, uintptr(number))
	if errno != 0 {
		return 0, errno
	}
	return int(pid), nil
}

// search finds a process that has this number, in the sender's namespace, on one line of its status.
func (s sender) search(label string, number int) int {
	for p := range processesWhere(func(pid int) bool { return s.numberOf(pid, label) == number }) {
		return p.PID
	}
	return 0
}

// numberOf is a process's pid or group as the sender knows it, or 0 if the sender cannot see the process.
func (s sender) numberOf(pid int, label string) int {
	numbers := proc.StatusNumbers(readProc(pid, "status"), label)
	if len(numbers) <= s.depth {
		return 0
	}
	if own := namespaceAbove(s.thread, 0); own == 0 || own != namespaceAbove(pid, len(numbers)-1-s.depth) {
		return 0
	}
	return numbers[s.depth]
}

// namespaceAbove names the pid namespace that lies some steps above a process's own. It is 0 if we may not look.
func namespaceAbove(pid, steps int) uint64 {
	namespace, err := unix.Open(proc.Path(pid, "ns/pid"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for ; err == nil && steps > 0; steps-- {
		below := namespace
		namespace, err = unix.IoctlRetInt(below, unix.NS_GET_PARENT)
		_ = unix.Close(below)
	}
	if err != nil {
		return 0
	}
	defer unix.Close(namespace)
	var file unix.Stat_t
	_ = unix.Fstat(namespace, &file) // a failure leaves 0
	return file.Ino
}
