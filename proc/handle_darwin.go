package proc

import (
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"agentwall/proc/xnu"
)

var procInfo xnu.Call = xnu.Native

// signalsByToken tries the private call on ourselves, with a signal that Go's runtime sends itself all the time.
var signalsByToken = sync.OnceValue(func() bool {
	self, ok := procInfo.Pin(os.Getpid())
	return ok && signalHandle(self, syscall.SIGURG) == nil
})

func pin(pid int) (handle xnu.Pinned, ok bool) {
	handle, ok = procInfo.Pin(pid)
	return handle, ok && signalsByToken()
}

func unpin(xnu.Pinned) {}

func signalHandle(handle xnu.Pinned, signal syscall.Signal) error {
	return xnu.Signal(procInfo, handle, signal)
}

// exitHandle is a kqueue that stays blocking. Go's poller cannot wait on one, since it also asks for
// EVFILT_WRITE, which kqueue_kqfilter refuses (XNU's bsd/kern/kern_event.c).
func exitHandle(pid int) (int, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return -1, err
	}
	unix.CloseOnExec(queue)
	// The status is given only to those who may signal the process (filt_procattach).
	for _, note := range []uint32{unix.NOTE_EXIT | unix.NOTE_EXITSTATUS, unix.NOTE_EXIT} {
		changes := []unix.Kevent_t{
			{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD},
			{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: note},
		}
		if _, err = unix.Kevent(queue, changes, nil, nil); err == nil {
			return queue, nil
		}
	}
	_ = unix.Close(queue)
	return -1, err
}

// maxWaiting bounds the threads that block in kevent. Further deaths are found by the next refresh.
const maxWaiting = 512

var waiting atomic.Int32

// exitOf blocks until the process ends or the wait is interrupted.
func exitOf(queue int, _ Identity) (exit *Exit, ended bool) {
	defer waiting.Add(-1)
	if waiting.Add(1) > maxWaiting {
		return nil, false
	}
	events := make([]unix.Kevent_t, 1)
	for {
		n, err := unix.Kevent(queue, nil, events, nil)
		switch {
		case err == unix.EINTR: //nolint:errorlint // a bare errno
		case err != nil || n == 0 || events[0].Filter != unix.EVFILT_PROC:
			return nil, false
		case events[0].Fflags&unix.NOTE_EXITSTATUS != 0:
			return new(ExitFromWait(int(events[0].Data))), true
		default:
			return nil, true
		}
	}
}

// interruptWait makes exitOf return. Wait then fails, as it does on any file that the poller does not have.
func interruptWait(queue *os.File) {
	if conn, err := queue.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			_, _ = unix.Kevent(int(fd), []unix.Kevent_t{{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER}}, nil, nil)
		})
	}
}

// KeepsExitStatus is true: the status comes with the event.
func KeepsExitStatus() bool { return true }

// Emulated reports a kernel that only imitates Linux, which this is not.
func Emulated() bool { return false }
