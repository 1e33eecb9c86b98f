package fence

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// This file keeps `kill $a $b` working in a shell such as dash. The death of a sends the shell SIGCHLD, and if that comes before the
// supervisor has taken up the call for b, that call fails with EINTR. So the supervisor ends a by itself, and answers once a has
// died. It does so only where nobody can tell: the child has no handler to learn who sent the signal.

// childPatience is how long a sender waits for its child to die. Tests raise it.
var childPatience = 100 * time.Millisecond

var ending = []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGKILL, unix.SIGTERM}

// doomedChild is the child that a permitted call would end at once, if its death could interrupt the sender's next call.
func (s sender) doomedChild(n *notification) (child proc.Process, found bool) {
	signal := syscall.Signal(n.argument(1))
	if n.call().name != killCall || n.argument(0) <= 0 || !slices.Contains(ending, signal) || !holdsThroughSignals() {
		return child, false
	}
	// Programs with threads, such as Node's and Go's, have their calls restarted.
	if !hasSignal(s.status, "SigCgt:", unix.SIGCHLD) || !slices.Equal(proc.StatusNumbers(s.status, "Threads"), []int{1}) {
		return child, false
	}
	child, _ = processOf(s.ourPID(n.argument(0)))
	if child.PPID != s.PID || child.Zombie || child.Stopped {
		return child, false
	}
	status := readProc(child.PID, "status")
	survives := slices.ContainsFunc([]string{"SigCgt:", "SigIgn:", "SigBlk:"}, func(set string) bool { return hasSignal(status, set, signal) })
	// A signal that a process is waiting for shows in none of those sets.
	survives = survives || strings.Contains(readProc(child.PID, "wchan"), "sigtimedwait")
	// With one user all round, the kernel allows us just what it allows the sender.
	ours := slices.Repeat([]int{os.Getuid()}, 4)
	return child, !survives && slices.Equal(proc.StatusNumbers(status, "Uid"), ours) && slices.Equal(proc.StatusNumbers(s.status, "Uid"), ours)
}

func hasSignal(status, label string, signal syscall.Signal) bool {
	fields := fieldsAfter(status, label)
	if len(fields) == 0 {
		return false
	}
	set, _ := strconv.ParseUint(fields[0], 16, 64)
	return set&(1<<(signal-1)) != 0
}

// endChild answers a call by doing what it asks. If that fails, the kernel does it after all.
func (s supervisor) endChild(n notification, child proc.Identity) {
	answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	defer func() { s.send(answer) }()
	exit, err := proc.WatchExit(child)
	if err != nil {
		return
	}
	defer exit.Close()
	// A sender that has been killed meanwhile may have left its pid to another.
	if s.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id)) != nil || proc.Signal(child, syscall.Signal(n.argument(1))) != nil {
		return
	}
	answer.flags = 0
	defer time.AfterFunc(childPatience, exit.Close).Stop()
	_, _ = exit.Wait() // the signal has been sent either way
}
