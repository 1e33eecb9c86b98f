package tether

import (
	"syscall"
	"unsafe"
)

// adoptOrphans can do nothing: on macOS they go to launchd, and are found by their environment.
func adoptOrphans() {}

// Childless reports that no descendant is left, where the kernel can tell.
func Childless() bool { return false }

// restoreDefault does what os/signal cannot. An action of all zeros is SIG_DFL.
func restoreDefault(s syscall.Signal) {
	var action [4]uint64
	_, _, _ = syscall.RawSyscall(syscall.SYS_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(&action)), 0)
}
