package proc

import (
	"encoding/binary"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Orphaned says how a process's output shows that its launcher died, or "".
// Stdin and the parent's pid prove nothing: nohup leaves both the same way.
func Orphaned(pid int) string {
	path := Path(pid, "fd/1")
	link, _ := os.Readlink(path)
	switch {
	case strings.HasPrefix(link, "/dev/pts/") && strings.HasSuffix(link, " (deleted)"):
		return TerminalGone
	case strings.HasPrefix(link, "pipe:[") && pipeUnread(path):
		return "nobody reads its output"
	case strings.HasPrefix(link, "socket:[") && socketDeserted(socketInode(link)):
		return "nobody is at the other end of its output"
	}
	return ""
}

func socketInode(link string) uint64 {
	inode, _ := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(link, "socket:["), "]"), 10, 64)
	return inode
}

// pipeUnread asks the kernel, which counts readers that we could not see. Nothing is written.
func pipeUnread(path string) bool {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return pollNow(fd, unix.POLLOUT)&unix.POLLERR != 0
}

// From linux/unix_diag.h.
const (
	showPeer      = 0x4
	peerAttribute = 2
	diagReplySize = 16
)

type unixDiagRequest struct {
	Header              unix.NlMsghdr
	Family, Protocol    uint8
	_                   uint16
	States, Inode, Show uint32
	Cookie              [2]uint32
}

// socketDeserted reports a Unix socket whose peer has closed. One that the
// kernel does not find, as in another network namespace, is not reported.
func socketDeserted(inode uint64) bool {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	const everything = ^uint32(0)
	request := unixDiagRequest{Family: unix.AF_UNIX, States: everything, Inode: uint32(inode), Show: showPeer, Cookie: [2]uint32{everything, everything}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	message, _ := binary.Append(nil, binary.NativeEndian, request)
	if unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return false
	}
	reply := make([]byte, 512)
	n, _, err := unix.Recvfrom(fd, reply, unix.MSG_DONTWAIT)
	if err != nil {
		return false
	}
	replies, err := syscall.ParseNetlinkMessage(reply[:n])
	if err != nil || len(replies) == 0 || replies[0].Header.Type != unix.SOCK_DIAG_BY_FAMILY || len(replies[0].Data) < diagReplySize+8 {
		return false
	}
	attribute := replies[0].Data[diagReplySize:]
	return binary.NativeEndian.Uint16(attribute[2:]) == peerAttribute && binary.NativeEndian.Uint32(attribute[4:]) == 0
}
