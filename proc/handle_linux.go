package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

func pin(pid int) (handle int, ok bool) {
	handle, err := unix.PidfdOpen(pid, 0)
	return handle, err == nil
}

func unpin(handle int) { _ = unix.Close(handle) }

func signalHandle(handle int, signal syscall.Signal) error {
	return unix.PidfdSendSignal(handle, signal, nil, 0)
}

func exitHandle(pid int) (int, error) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	return fd, unix.SetNonblock(fd, true)
}

// interruptWait has nothing to do: closing a pidfd wakes whoever waits for it in the poller.
func interruptWait(*os.File) {}

func pollNow(fd int, events int16) int16 {
	fds := []unix.PollFd{{Fd: int32(fd), Events: events}}
	for {
		if _, err := unix.Poll(fds, 0); err != unix.EINTR { //nolint:errorlint // a bare errno
			return fds[0].Revents
		}
	}
}

// exitOf finds the status in the zombie's stat or, once it is collected, through the pidfd.
func exitOf(handle int, id Identity) (exit *Exit, ended bool) {
	if pollNow(handle, unix.POLLIN) == 0 {
		return nil, false
	}
	// Another user's zombie shows 0 whatever its status was, and under gVisor every zombie does.
	if s, err := readStat(id.PID); err == nil && s.Identity == id && (s.wait != 0 || mayInspect(id.PID) && !Emulated()) {
		return new(ExitFromWait(s.wait)), true
	}
	return collectedExit(handle), true
}

// Emulated reports a kernel that only imitates Linux, as gVisor does. It is known by its lack of /proc/locks.
func Emulated() bool { return lacksLockTable() }

var lacksLockTable = sync.OnceValue(func() bool { return unix.Access("/proc/locks", unix.F_OK) != nil })

func collectedExit(handle int) *Exit {
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(handle, &info) != nil || info.Mask&unix.PIDFD_INFO_EXIT == 0 {
		return nil
	}
	return new(ExitFromWait(int(info.Exit_code)))
}

func mayInspect(pid int) bool {
	uid, ok := UID(pid)
	return ok && (uid == os.Getuid() || os.Getuid() == 0)
}

// KeepsExitStatus finds out, with a child of its own, whether the kernel tells how a process ended after its parent
// has collected it. Before Linux 6.15 it does not, and only a look that is quicker than the parent finds the status.
func KeepsExitStatus() bool {
	handle := -1
	cmd := exec.Command("/bin/sh", "-c", ":")
	cmd.SysProcAttr = &syscall.SysProcAttr{PidFD: &handle}
	if err := cmd.Run(); handle < 0 || err != nil {
		return false
	}
	defer unix.Close(handle)
	return collectedExit(handle) != nil
}
