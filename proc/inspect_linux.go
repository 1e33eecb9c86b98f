package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Path is that of a file in a process's folder under /proc.
func Path(pid int, file string) string { return "/proc/" + pidPath(pid, file) }

func firstLine(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSpace(string(content))
}

var fixedFacts = sync.OnceValue(func() Machine {
	host, _ := os.Hostname()
	return Machine{
		OS: "linux", Host: host, Namespace: Namespace(os.Getpid()),
		MachineID: firstLine("/etc/machine-id"), Boot: firstLine("/proc/sys/kernel/random/boot_id"),
	}
})

// ThisMachine describes where we run.
func ThisMachine() Machine {
	m := fixedFacts()
	offset, _ := ownBootOffset()
	m.BootTime = bootTime().Add(offset)
	return m
}

// Namespace is the inode of a process's pid namespace, or 0 if it cannot be read.
func Namespace(pid int) uint64 {
	link, _ := os.Readlink(Path(pid, "ns/pid"))
	return namespaceIn(link)
}

func namespaceIn(link string) uint64 {
	inode, _ := strconv.ParseUint(strings.Trim(link, "pid:[]"), 10, 64)
	return inode
}

// Cwd is a process's folder, or "" if it cannot be read.
func Cwd(pid int) string {
	dir, _ := os.Readlink(Path(pid, "cwd"))
	return strings.TrimSuffix(dir, " (deleted)")
}

// UID is a process's real user. The owner of its /proc entry would not do:
// that is root for any process that guards its memory.
func UID(pid int) (uid int, ok bool) {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	status, _ := buf.read(pidPath(pid, "status"))
	_, rest, found := bytes.Cut(status, []byte("\nUid:\t"))
	if !found {
		return 0, false
	}
	field, _, _ := bytes.Cut(rest, []byte("\t"))
	uid, err := strconv.Atoi(string(field))
	return uid, err == nil
}

// EntryTime is the time on a process's /proc entry: the wall clock when it was first looked at.
func EntryTime(pid int) time.Time {
	info, err := os.Stat(Path(pid, ""))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// descriptors maps a process's open descriptors to what they name.
func descriptors(pid int) map[int]string {
	fds, _ := numbersIn(Path(pid, "fd"))
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	links := make(map[int]string, len(fds))
	for _, fd := range fds {
		links[fd] = buf.link(pidPath(pid, "fd/"+strconv.Itoa(fd)))
	}
	return links
}

func isFile(pid, fd int, file File) bool {
	var st syscall.Stat_t
	return syscall.Stat(Path(pid, "fd/"+strconv.Itoa(fd)), &st) == nil && st.Ino == file.Inode && st.Dev == file.Dev
}

// openOn lists a process's descriptors for a file.
func openOn(pid int, file File) []int {
	var fds []int
	for fd, link := range descriptors(pid) {
		if strings.HasPrefix(link, "/") && isFile(pid, fd, file) {
			fds = append(fds, fd)
		}
	}
	return fds
}

// HasOpen reports that a process has this very file open.
func HasOpen(pid int, file File) bool { return len(openOn(pid, file)) > 0 }

func bytesWritten(pid int) (n uint64) {
	_, rest, _ := strings.Cut(firstLine(Path(pid, "io")), "\nwrite_bytes: ")
	_, _ = fmt.Sscan(rest, &n) // it stays 0 where the kernel does not count
	return n
}
