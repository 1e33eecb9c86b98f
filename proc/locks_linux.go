package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agentwall/model"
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
func (l *Locks) On(file model.File, named int, search bool) model.KernelLock {
	if l.table == nil {
		var text []byte
		text, l.tableErr = os.ReadFile("/proc/locks")
		l.table = parseLocks(string(text))
	}
	listed := l.table[file.Inode]
	// Inside a pid namespace, the table omits a lock whose taker has exited.
	if len(listed) == 0 && (!search || l.tableErr == nil && fixedFacts().Namespace == model.FirstNamespace) {
		return l.free()
	}
	held := slices.ContainsFunc(listed, func(h heldLock) bool { return l.onDevice(h, file) })
	suspects := []int{named, l.holders[file.Inode]}
	for _, h := range listed {
		suspects = append(suspects, h.pid)
	}
	holder := firstHolder(suspects, file)
	if holder.IsZero() && (held || search) {
		holder = firstHolder(l.openers(file), file)
	}
	if !holder.IsZero() {
		if l.holders == nil {
			l.holders = map[uint64]int{}
		}
		l.holders[file.Inode] = holder.PID
	}
	if held || !holder.IsZero() {
		return model.KernelLock{Held: true, Holder: holder}
	}
	return l.free()
}

func (l *Locks) free() model.KernelLock {
	if l.tableErr != nil {
		return model.KernelLock{Blind: "/proc/locks cannot be read"}
	}
	return model.KernelLock{}
}

// onDevice also tries the mount's device, which on btrfs and overlayfs differs from what stat gives.
func (l *Locks) onDevice(h heldLock, file model.File) bool {
	if h.device == fmt.Sprintf("%d:%d", unix.Major(file.Dev), unix.Minor(file.Dev)) {
		return true
	}
	if l.mounts == nil {
		l.mounts = readMounts("self")
	}
	path, _ := filepath.EvalSymlinks(file.Path)
	m, ok := mountOf(l.mounts, path)
	return ok && m.device == h.device
}

// openers lists, oldest first, the processes with a file of this name open.
func (l *Locks) openers(file model.File) []int {
	if l.opened == nil {
		l.opened = map[string][]int{}
		processes, _ := listProcesses()
		slices.SortStableFunc(processes, func(a, b model.Process) int { return int(int64(a.Start - b.Start)) })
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
func firstHolder(pids []int, file model.File) model.Identity {
	for _, pid := range pids {
		p, presence := Lookup(pid)
		if presence != model.Present {
			continue
		}
		for _, fd := range openOn(pid, file) {
			if strings.Contains(firstLine(procPath(pid, "fdinfo/"+strconv.Itoa(fd))), "\nlock:") && Running(p.Identity) {
				return p.Identity
			}
		}
	}
	return model.Identity{}
}
