package tether

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of every descendant that loses its own.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// Childless reports that no descendant is left, where the kernel can tell.
func Childless() bool {
	return unix.Waitid(unix.P_ALL, 0, &unix.Siginfo{}, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == unix.ECHILD //nolint:errorlint // a bare errno
}

// restoreDefault does what os/signal cannot. An action of all zeros is SIG_DFL.
func restoreDefault(s syscall.Signal) {
	const maskSize = 8
	var action [4]uint64
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
}
