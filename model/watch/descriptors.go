package watch

import (
	"errors"
	"os"
	"syscall"
)

const (
	// reservedDescriptors are never spent on exit watches. Scans, the state folder and the alert routes need them.
	reservedDescriptors = 64
	// scanDescriptors must be free for a scan to be believed. With fewer, a file that cannot be opened looks like one that has gone.
	scanDescriptors = 4
)

// maxExitWatches is how many descriptors exit watches may take. The limit can be changed while we run.
func maxExitWatches() int {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // cannot fail for this resource
	return max(0, int(min(limit.Cur, 1<<20))-reservedDescriptors)
}

// outOfDescriptors reports that this process, or the whole system, has too few left for a scan.
func outOfDescriptors() bool {
	var opened []int
	defer func() {
		for _, fd := range opened {
			_ = syscall.Close(fd)
		}
	}()
	for range scanDescriptors {
		fd, err := syscall.Open(os.DevNull, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err != nil {
			return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
		}
		opened = append(opened, fd)
	}
	return false
}
