package fence

import (
	"iter"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// From linux/pidfd.h: the descriptors that stand for the caller, and the flag that widens a signal to a process group.
var pidfdSelf = []int{-10000, -10001, -20000}

const pidfdProcessGroup = 4

// nobody is the target of a call that the kernel will fail by itself, and unidentified that of one which we cannot follow.
var (
	nobody       = slices.Values([]proc.Process{})
	unidentified = slices.Values([]proc.Process{{}})
)

// sender is the process whose call is held.
type sender struct {
	proc.Process
	thread int
	// status is the thread's file of that name under /proc.
	status string
	// depth is how many pid namespaces lie between ours and its own.
	depth int
}

func senderOf(thread int) sender {
	s := sender{thread: thread, status: readProc(thread, "status")}
	if numbers := proc.StatusNumbers(s.status, "NStgid"); numbers != nil {
		s.Process, _ = proc.Lookup(numbers[0])
		s.depth = len(numbers) - 1
	} else {
		s.Process, _ = processOf(thread)
	}
	return s
}

// targetsOf works out whom a call would signal.
func (s sender) targetsOf(c call, n *notification) (Reach, iter.Seq[proc.Process]) {
	switch number := n.argument(0); {
	case c.name == pidfdCall:
		return s.throughDescriptor(number, n.argument(3)&pidfdProcessGroup != 0)
	case number > 0:
		return OneProcess, only(s.ourPID(number))
	case c.name != killCall:
		return OneProcess, nobody
	case number == 0:
		return OwnGroup, s.ownGroup()
	case number == -1:
		return Everyone, s.everyone()
	default:
		return OtherGroup, group(s.ourGroup(-number))
	}
}

func only(pid int) iter.Seq[proc.Process] {
	if pid <= 0 {
		return nobody
	}
	if p, exists := processOf(pid); exists {
		return slices.Values([]proc.Process{p})
	}
	return nobody
}

func group(id int) iter.Seq[proc.Process] {
	if id <= 0 {
		return nobody
	}
	return processesWhere(func(pid int) bool {
		its, _ := unix.Getpgid(pid)
		return its == id
	})
}

func (s sender) ownGroup() iter.Seq[proc.Process] {
	// A group that was made outside our pid namespace has no number in it.
	if id, _ := unix.Getpgid(s.thread); id > 0 {
		return group(id)
	}
	return unidentified
}

// everyone is all that the sender has a number for, but for its init.
func (s sender) everyone() iter.Seq[proc.Process] {
	return processesWhere(func(pid int) bool {
		if s.depth == 0 {
			p, _ := proc.Lookup(pid)
			return pid > 1 && !p.Kernel
		}
		return s.numberOf(pid, "NSpid") > 1
	})
}

// throughDescriptor follows a pidfd, or an open folder of /proc, which the kernel takes in its place.
func (s sender) throughDescriptor(fd int, wholeGroup bool) (Reach, iter.Seq[proc.Process]) {
	reach, targets := OneProcess, only
	if wholeGroup {
		reach, targets = OtherGroup, group
	}
	if slices.Contains(pidfdSelf, fd) {
		return reach, targets(s.PID)
	}
	name := strconv.Itoa(fd)
	info, err := os.ReadFile(proc.Path(s.thread, "fdinfo/"+name))
	// The pid is -1 once the process has gone, and 0 if it is outside our pid namespace.
	switch pid := proc.StatusNumbers(string(info), "Pid"); {
	case os.IsNotExist(err):
		return reach, nobody
	case err != nil, slices.Equal(pid, []int{0}), wholeGroup && slices.Equal(pid, []int{-1}):
		return reach, unidentified
	case pid != nil:
		return reach, targets(pid[0])
	}
	return reach, targets(s.behindFolder("fd/" + name))
}

// behindFolder is the pid of the process whose folder of /proc the sender has open, or 0.
func (s sender) behindFolder(link string) int {
	var system unix.Statfs_t
	var folder, ours unix.Stat_t
	path := proc.Path(s.thread, link)
	if unix.Statfs(path, &system) != nil || system.Type != unix.PROC_SUPER_MAGIC || unix.Stat(path, &folder) != nil || unix.Stat("/proc", &ours) != nil {
		return 0
	}
	switch pid := proc.StatusNumbers(readProc(s.thread, link+"/status"), "Tgid"); {
	case pid == nil:
		return 0
	case folder.Dev == ours.Dev:
		return pid[0]
	default:
		return s.ourPID(pid[0])
	}
}
