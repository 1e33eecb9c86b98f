package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// pin finds no handle: macOS has no public way to hold on to a process.
func pin(int) (handle int, ok bool) { return -1, false }

func signalHandle(int, syscall.Signal) error { return syscall.ENOSYS }

func exitHandle(pid int) (int, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return -1, err
	}
	unix.CloseOnExec(queue)
	// The status is given only to those who may signal the process.
	for _, note := range []uint32{unix.NOTE_EXIT | unix.NOTE_EXITSTATUS, unix.NOTE_EXIT} {
		change := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: note}
		if _, err = unix.Kevent(queue, []unix.Kevent_t{change}, nil, nil); err == nil {
			// Should this fail, Wait fails too, and its caller falls back to polling.
			_ = unix.SetNonblock(queue, true)
			return queue, nil
		}
	}
	_ = unix.Close(queue)
	return -1, err
}

func exitOf(queue int, _ Identity) (exit *Exit, ended bool) {
	events := make([]unix.Kevent_t, 1)
	if n, err := unix.Kevent(queue, nil, events, &unix.Timespec{}); err != nil || n == 0 {
		return nil, false
	}
	if events[0].Fflags&unix.NOTE_EXITSTATUS != 0 {
		return new(ExitFromWait(int(events[0].Data))), true
	}
	return nil, true
}

// KeepsExitStatus is true: the status comes with the event.
func KeepsExitStatus() bool { return true }

// Emulated reports a kernel that only imitates Linux, which this is not.
func Emulated() bool { return false }
