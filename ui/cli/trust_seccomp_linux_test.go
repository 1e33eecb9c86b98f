package cli_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// With this variable, the test binary has the kernel hold each of its changing system calls until the test lets it go on.
// See seccomp_unotify(2). Unlike ptrace, that costs the other calls nothing.
const holdCallsVariable = "TEST_HOLD_CALLS"

// testSocket is the descriptor over which such a process hands the test its listener.
const testSocket = 3

func init() {
	if os.Getenv(holdCallsVariable) == "" {
		return
	}
	if err := errors.Join(os.Unsetenv(holdCallsVariable), holdOwnCalls()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// changingCalls are the system calls that can change something outside the process.
var changingCalls = map[int32]string{
	unix.SYS_RENAMEAT: "rename", unix.SYS_RENAMEAT2: "rename", unix.SYS_UNLINKAT: "unlink", unix.SYS_MKDIRAT: "mkdir",
	unix.SYS_LINKAT: "link", unix.SYS_SYMLINKAT: "symlink", unix.SYS_FTRUNCATE: "truncate", unix.SYS_UTIMENSAT: "utimes",
	unix.SYS_FCHMOD: "chmod", unix.SYS_FCHMODAT: "chmod", unix.SYS_FCHOWN: "chown", unix.SYS_FCHOWNAT: "chown",
	unix.SYS_KILL: "signal", unix.SYS_PIDFD_SEND_SIGNAL: "signal", unix.SYS_BIND: "bind", unix.SYS_CONNECT: "connect",
	unix.SYS_PWRITE64: "write", unix.SYS_WRITEV: "write", unix.SYS_WRITE: "write",
}

// callFilter picks the changing calls, an openat that creates or empties a file, and a clone that makes a process.
func callFilter() []unix.SockFilter {
	// These are offsets in struct seccomp_data.
	const number, firstArgument, thirdArgument = 0, 16, 32
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(test uint16, value uint32, skip uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: skip}
	}
	hold := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	filter := []unix.SockFilter{load(number)}
	for call := range changingCalls {
		filter = append(filter, skipUnless(unix.BPF_JEQ, uint32(call), 1), hold)
	}
	return append(filter,
		skipUnless(unix.BPF_JEQ, unix.SYS_OPENAT, 4), load(thirdArgument), skipUnless(unix.BPF_JSET, unix.O_CREAT|unix.O_TRUNC, 1), hold, allow,
		skipUnless(unix.BPF_JEQ, unix.SYS_CLONE, 4), load(firstArgument), skipUnless(unix.BPF_JSET, unix.CLONE_THREAD, 1), allow, hold,
		allow)
}

func holdOwnCalls() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	// The filter is for all threads, and a signal does not make a held call start over and count twice.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH |
		unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	filter := callFilter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return errors.Join(unix.Sendmsg(testSocket, []byte{0}, unix.UnixRights(int(listener)), nil, 0), unix.Close(int(listener)), unix.Close(testSocket))
}

// receiveListener is the test's side of holdOwnCalls.
func receiveListener(socket int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return 0, errors.Join(err, errors.New("the kernel gave no seccomp listener"))
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return descriptors[0], nil
}

// heldCall is struct seccomp_notif.
type heldCall struct {
	id        uint64
	thread, _ uint32
	number, _ int32
	_         uint64
	args      [6]uint64
}

// serveCalls lets each held call go on if mayGoOn says so. It returns once the process and all that it started have gone.
func serveCalls(listener int, mayGoOn func(*heldCall) bool) {
	defer unix.Close(listener)
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, _ = unix.Poll(ready, -1); ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		var call heldCall
		if ready[0].Revents&unix.POLLIN == 0 {
			continue
		}
		// Either request fails only if the caller has been interrupted or has died meanwhile.
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno == 0 && mayGoOn(&call) {
			reply := struct {
				id, _    uint64
				_, flags uint32
			}{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
		}
	}
}
