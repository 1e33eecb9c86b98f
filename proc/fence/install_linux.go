package fence

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Fence is a filter on one thread of this process. What that thread starts is inside, and the other threads stay outside.
type Fence struct {
	// Listener is the descriptor that a supervisor answers on. Once its last copy is closed, every held call fails with ENOSYS.
	Listener int
	Mark     Mark

	jobs chan func()
}

// New puts up a fence that has nothing in it yet. Its thread lasts as long as this process, since a child can ask to be killed
// when the thread that started it exits.
func New() (*Fence, error) {
	if err := checkSupported(); err != nil {
		return nil, err
	}
	f := &Fence{Mark: newMark(), jobs: make(chan func())}
	takeOff, err := f.Mark.wear()
	if err != nil {
		return nil, fmt.Errorf("a fence needs the hard limit on file locks (ulimit -Hx) to be unlimited: %w", err)
	}
	takeOff()
	installed := make(chan error)
	go func() {
		runtime.LockOSThread()
		f.Listener, err = install()
		installed <- err
		for job := range f.jobs {
			job()
		}
	}()
	return f, <-installed
}

// Start calls a function that starts a process, so that the process is inside the fence. Nothing else may start one meanwhile.
func (f *Fence) Start(spawn func() (pid int, err error)) (pid int, err error) {
	takeOff, err := f.Mark.wear()
	if err != nil {
		return 0, err
	}
	defer takeOff()
	done := make(chan struct{})
	f.jobs <- func() {
		defer close(done)
		pid, err = spawn()
	}
	<-done
	return pid, err
}

// checkSupported looks for a line that came with Linux 5.9. Before 5.8, a supervisor is not told when its filter has no users left.
func checkSupported() error {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return ErrUnsupported
	}
	if self, _ := os.Readlink("/proc/self"); self != fmt.Sprint(os.Getpid()) {
		return errors.New("a fence needs the /proc of its own pid namespace")
	}
	if fieldsAfter(readProc(os.Getpid(), "status"), "Seccomp_filters:") == nil {
		return ErrUnsupported
	}
	return nil
}

// install filters the calling thread for good.
func install() (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	// Without SPEC_ALLOW, kernels before 5.16 slow a filtered process down with defences that are meant for sandboxes.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	if holdsThroughSignals() {
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	instructions := filter()
	listener, errno := setFilter(flags, &unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]})
	switch {
	case errno == 0:
		return listener, nil
	case errno == unix.EBUSY && Inside():
		return -1, ErrNested
	case errno == unix.EBUSY:
		return -1, ErrTaken
	}
	return -1, fmt.Errorf("%w: %w", ErrUnsupported, errno)
}

// holdsThroughSignals reports that only a fatal signal interrupts a call once the supervisor has taken it up, as since Linux 5.19.
// A kernel that knows the flag goes on to complain of the missing program.
var holdsThroughSignals = sync.OnceValue(func() bool {
	_, errno := setFilter(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, nil)
	return errno == unix.EFAULT
})

func setFilter(flags uintptr, program *unix.SockFprog) (int, unix.Errno) {
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(program)))
	return int(listener), errno
}

// Check puts up a fence with nothing in it, and says why that fails if it does.
func Check() error {
	f, err := New()
	if f != nil {
		close(f.jobs)
	}
	if err == nil {
		_ = unix.Close(f.Listener)
	}
	return err
}
