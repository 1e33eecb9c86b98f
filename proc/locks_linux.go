package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Locks finds kernel locks and their holders passively: a trial lock could
// make the real owner's attempt fail. The zero value is ready.
type Locks struct {
	table    map[uint64][]heldLock
	tableErr error
	mounts   []mount
	// opened lists the processes that have a file of a given name open.
	opened map[string][]int
	// holders is who held each inode last time, and is checked first.
	holders map[uint64]int
}

// Expire makes the next question read the kernel's lock table again. With
// all, the costly index of open files is dropped too.
func (l *Locks) Expire(all bool) {
	l.table = nil
	if all {
		l.opened, l.mounts, l.holders = nil, nil, nil
	}
}

// On reports the lock on a file. Among several holders it prefers the pid that
// the claim names. With search, it also looks through every open descriptor
// for a lock that the kernel's table leaves out.
func (l *Locks) On(file File, named int, search bool) KernelLock {
	if l.table == nil {
		var text []byte
		text, l.tableErr = os.ReadFile("/proc/locks")
		l.table = parseLocks(string(text))
	}
	listed := l.table[file.Inode]
	// Inside a pid namespace, the table omits a lock whose taker has exited.
	if len(listed) == 0 && (!search || l.tableErr == nil && fixedFacts().Namespace == FirstNamespace) {
		return l.free()
	}
	held, possible := l.match(listed, file, named)
	suspects := []int{named, l.holders[file.Inode]}
	for _, h := range listed {
		suspects = append(suspects, h.pid)
	}
	holder := firstHolder(suspects, file)
	if holder.IsZero() && (held || possible || search) {
		holder = firstHolder(l.openers(file), file)
	}
	if !holder.IsZero() {
		if l.holders == nil {
			l.holders = map[uint64]int{}
		}
		l.holders[file.Inode] = holder.PID
	}
	if held || !holder.IsZero() {
		return KernelLock{Held: true, Holder: holder}
	}
	lock := l.free()
	lock.Possible = possible
	return lock
}

func (l *Locks) free() KernelLock {
	if l.tableErr != nil {
		return KernelLock{Blind: "/proc/locks cannot be read"}
	}
	return KernelLock{}
}

// match says whether one of the locks on this inode number is on this very file, or may be. The table gives
// a file system's device, within which btrfs subvolumes and overlayfs layers repeat inode numbers.
func (l *Locks) match(listed []heldLock, file File, named int) (held, possible bool) {
	for _, h := range listed {
		switch {
		case h.device == fmt.Sprintf("%d:%d", unix.Major(file.Dev), unix.Minor(file.Dev)):
			return true, false
		case !l.onMount(h, file) || locksTwin(h.pid, file):
		case h.pid == named && named > 0:
			return true, false
		default:
			possible = true
		}
	}
	return false, possible
}

// locksTwin reports that a process holds a lock on another file with this file's inode number.
func locksTwin(pid int, file File) bool {
	for fd, link := range descriptors(pid) {
		var st unix.Stat_t
		if carriesLock(pid, fd) && strings.HasPrefix(link, "/") && unix.Stat(Path(pid, "fd/"+strconv.Itoa(fd)), &st) == nil &&
			st.Ino == file.Inode && st.Dev != file.Dev {
			return true
		}
	}
	return false
}

func carriesLock(pid, fd int) bool {
	return strings.Contains(firstLine(Path(pid, "fdinfo/"+strconv.Itoa(fd))), "\nlock:")
}

// onMount reports a lock on the file system that holds this file.
func (l *Locks) onMount(h heldLock, file File) bool {
	if l.mounts == nil {
		l.mounts = readMounts("self")
	}
	path, _ := filepath.EvalSymlinks(file.Path)
	m, ok := mountOf(l.mounts, path)
	return ok && m.device == h.device
}

// openers lists, oldest first, the processes with a file of this name open.
func (l *Locks) openers(file File) []int {
	if l.opened == nil {
		l.opened = map[string][]int{}
		processes, _ := listProcesses()
		slices.SortStableFunc(processes, func(a, b Process) int { return int(int64(a.Start - b.Start)) })
		links := make([]map[int]string, len(processes))
		inParallel(len(processes), func(i int, _ *buffer) { links[i] = descriptors(processes[i].PID) })
		for i, p := range processes {
			for _, link := range links[i] {
				if strings.HasPrefix(link, "/") && !strings.HasPrefix(link, "/dev/pts/") && link != "/dev/null" {
					l.opened[filepath.Base(link)] = append(l.opened[filepath.Base(link)], p.PID)
				}
			}
		}
	}
	return l.opened[filepath.Base(file.Path)]
}

// firstHolder picks the first process whose own descriptor carries the lock. A reader or a waiter has none.
func firstHolder(pids []int, file File) Identity {
	for _, pid := range pids {
		p, presence := Lookup(pid)
		if presence != Present {
			continue
		}
		for _, fd := range openOn(pid, file) {
			if carriesLock(pid, fd) && Running(p.Identity) {
				return p.Identity
			}
		}
	}
	return Identity{}
}
