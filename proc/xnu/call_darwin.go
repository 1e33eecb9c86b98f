package xnu

import (
	"syscall"
	"unsafe"
)

// Native makes the real system call.
func Native(call, pid, flavor int, arg uint64, buffer []byte) (int, error) {
	n, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavor), uintptr(arg),
		uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(len(buffer)))
	if errno != 0 {
		return 0, errno
	}
	return int(int32(n)), nil
}
