package proc

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// PathOnly is the flag that opens a file only to refer to it.
const PathOnly = unix.O_PATH

// RootFolder is the way to a process's own view of the files.
func RootFolder(pid int) string { return Path(pid, "root") }

// OpenInContainer opens a container path as the container would, so that neither a link nor ".." leads out of it.
func OpenInContainer(path string, flags int) (*os.File, error) {
	root, inside, _ := SplitContainerPath(path)
	dir, err := unix.Open(root, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(dir)
	how := &unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_MAGICLINKS}
	fd, err := unix.Openat2(dir, inside, how)
	// The kernel asks for another try if anything was renamed while it followed a "..".
	for tries := 0; errors.Is(err, unix.EAGAIN) && tries < 8; tries++ {
		fd, err = unix.Openat2(dir, inside, how)
	}
	if err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(fd, false) // keeps the file out of Go's poller
	return os.NewFile(uintptr(fd), path), nil
}

// DescriptorPath is a short path that leads to an open file for as long as it stays open.
func DescriptorPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

// resolveInContainer follows the links of a path that only a process's own view of the files has. It is "" if it cannot.
func resolveInContainer(pid int, path string) string {
	file, err := OpenInContainer(RootFolder(pid)+path, PathOnly)
	if err != nil {
		return ""
	}
	defer file.Close()
	resolved, _ := os.Readlink(DescriptorPath(file))
	return resolved
}
