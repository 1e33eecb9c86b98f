package terminal

import (
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// The device numbers of terminals, from the kernel's devices.txt.
const (
	consoleMajor     = 4
	firstSerialMinor = 64
	ptyMajor         = 136
)

func ttyName(device uint64) string {
	switch major, minor := unix.Major(device), unix.Minor(device); {
	case major == ptyMajor:
		return fmt.Sprintf("pts/%d", minor)
	case major == consoleMajor && minor < firstSerialMinor:
		return fmt.Sprintf("tty%d", minor)
	case major == consoleMajor:
		return fmt.Sprintf("ttyS%d", minor-firstSerialMinor)
	default:
		return fmt.Sprintf("tty %d:%d", major, minor)
	}
}

// peerIsUs reports that the process which listens at the other end is the calling user's.
func peerIsUs(conn *net.UnixConn) (ours bool) {
	raw, err := conn.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		ours = err == nil && int(peer.Uid) == os.Getuid()
	}) == nil && ours
}
