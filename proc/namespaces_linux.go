package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// ownBootOffset is not known on a kernel without time namespaces.
var ownBootOffset = sync.OnceValues(func() (time.Duration, bool) {
	return parseBootOffset(firstLine("/proc/self/timens_offsets"))
})

// BootClockOf says how a process's boot clock, by which it reads start times, stands to ours.
func BootClockOf(pid int) BootClock {
	own, supported := ownBootOffset()
	ours, _ := os.Readlink("/proc/self/ns/time")
	theirs, _ := os.Readlink(Path(pid, "ns/time"))
	if theirs == ours && (ours != "" || !supported) {
		return BootClock{}
	}
	// The file describes the namespace of the process's next child, which is its own unless it has made a new one.
	next, _ := os.Readlink(Path(pid, "ns/time_for_children"))
	offset, ok := parseBootOffset(firstLine(Path(pid, "timens_offsets")))
	if !ok || !supported || next != theirs {
		return BootClock{Unknown: true}
	}
	return BootClock{Ahead: offset - own}
}

// innerPIDs lists the numbers that a process has in pid namespaces below ours. Anyone may read them.
func innerPIDs(pid int, buf *buffer) []int {
	// The link is far cheaper than the status file, and settles it for nearly all of our own processes.
	if namespaceIn(buf.link(pidPath(pid, "ns/pid"))) == fixedFacts().Namespace {
		return nil
	}
	status, _ := buf.read(pidPath(pid, "status"))
	pids := StatusNumbers(string(status), "NSpid")
	return pids[min(1, len(pids)):]
}

// CanWrite reports that a process has a file on a writable mount, and the permission to write it or its folder.
func (m Mounts) CanWrite(pid int, file File) bool {
	return permitted(pid, file) && m.mountedWritable(pid, file.Path)
}

func permitted(pid int, file File) bool {
	var dir, own unix.Stat_t
	status := firstLine(Path(pid, "status"))
	users, groups := StatusNumbers(status, "Uid"), append(StatusNumbers(status, "Gid"), StatusNumbers(status, "Groups")...)
	if unix.Stat(filepath.Dir(file.Path), &dir) != nil || unix.Lstat(file.Path, &own) != nil || slices.Contains(users, 0) {
		return true
	}
	grants := func(st unix.Stat_t) bool {
		// A symlink's own mode grants nothing.
		return slices.Contains(users, int(st.Uid)) || st.Mode&unix.S_IFMT != unix.S_IFLNK &&
			(st.Mode&unix.S_IWOTH != 0 || st.Mode&unix.S_IWGRP != 0 && slices.Contains(groups, int(st.Gid)))
	}
	return grants(dir) || grants(own)
}

// mountedWritable answers yes where the mounts cannot be told, since a wrong no would let a live lock be reaped.
func (m Mounts) mountedWritable(pid int, path string) bool {
	text, err := os.ReadFile(Path(pid, "mountinfo"))
	if err != nil {
		return probe(pid) != Absent
	}
	theirs := parseMounts(string(text))
	id, path := locate(path)
	// After chroot, the mount that holds a process's root folder is missing from its list.
	if !slices.ContainsFunc(theirs, func(other mount) bool { return other.point == "/" }) {
		if root, err := os.Readlink(Path(pid, "root")); err == nil && Within(path, root) {
			return true
		}
	}
	// A file that was named by way of /proc/PID/root lies on one of theirs.
	for _, holder := range slices.Concat(m.ours, theirs) {
		if holder.id == id {
			return writableIn(theirs, holder.device, holder.source(path))
		}
	}
	return true
}

// locate asks the kernel for the mount that holds a file, and for its path without links.
func locate(path string) (mountID int, resolved string) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, path
	}
	defer unix.Close(fd)
	resolved, _ = os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	if ids := StatusNumbers(firstLine("/proc/self/fdinfo/"+strconv.Itoa(fd)), "mnt_id"); len(ids) == 1 {
		return ids[0], resolved
	}
	return -1, resolved
}
