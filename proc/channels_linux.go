package proc

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Channels lists the sockets and pipes of these processes. Sockets of another network namespace have only
// their IDs. So have Unix sockets if there is an error.
func Channels(pids []int) (map[int][]Channel, error) {
	channels := map[int][]Channel{}
	var sockets map[uint64]Channel
	var err error
	readTCP := false
	for _, pid := range pids {
		for fd, link := range descriptors(pid) {
			kind, number, _ := strings.Cut(strings.TrimSuffix(link, "]"), ":[")
			id, _ := strconv.ParseUint(number, 10, 64)
			switch kind {
			case "pipe":
				// The mode of the link says which end it is.
				if info, err := os.Lstat(Path(pid, "fd/"+strconv.Itoa(fd))); err == nil {
					channels[pid] = append(channels[pid], Channel{FD: fd, ID: id, Peer: id, Reads: info.Mode()&0o400 != 0, Writes: info.Mode()&0o200 != 0})
				}
			case "socket":
				if sockets == nil {
					sockets, err = unixSockets()
				}
				if _, known := sockets[id]; !known && !readTCP {
					readTCP = true
					maps.Copy(sockets, pairTCP(append(tcpSockets("/proc/net/tcp"), tcpSockets("/proc/net/tcp6")...)))
				}
				c := sockets[id]
				c.FD, c.ID, c.Reads, c.Writes = fd, id, true, true
				channels[pid] = append(channels[pid], c)
			}
		}
	}
	return channels, err
}

func tcpSockets(table string) (sockets []tcpSocket) {
	const listening = "0A"
	content, _ := os.ReadFile(table) // a kernel without IPv6 has no table for it
	for line := range strings.Lines(string(content)) {
		if f := strings.Fields(line); len(f) >= 10 {
			if id, err := strconv.ParseUint(f[9], 10, 64); err == nil {
				sockets = append(sockets, tcpSocket{id: id, local: parseEndpoint(f[1]), remote: parseEndpoint(f[2]), listens: f[3] == listening})
			}
		}
	}
	return sockets
}

// parseEndpoint reads ADDRESS:PORT in hexadecimal, where the address is printed as 32-bit words of this machine.
func parseEndpoint(text string) netip.AddrPort {
	words, number, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(words)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	addr, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(number, 16, 16)
	return endpoint(addr, uint16(port))
}

// From linux/unix_diag.h and net/tcp_states.h.
const (
	showName         = 0x1
	showFile         = 0x2
	showPending      = 0x8
	nameAttribute    = 0
	fileAttribute    = 1
	pendingAttribute = 3
	stateListening   = 10
)

// unixSockets reads every Unix socket, and gives each server its clients.
func unixSockets() (map[uint64]Channel, error) {
	replies, err := dumpUnixSockets()
	sockets, served, addresses := map[uint64]Channel{}, map[unixAddress][]uint64{}, map[uint64]unixAddress{}
	for _, reply := range replies {
		c, address := parseUnixSocket(reply)
		// An accepted socket has its listener's address.
		if sockets[c.ID], addresses[c.ID] = c, address; c.Path != "" && c.Peer != 0 {
			served[address] = append(served[address], c.Peer)
		}
	}
	for _, c := range sockets {
		if server := sockets[c.Peer]; server.Path != "" {
			server.Clients = append(server.Clients, c.ID)
			sockets[server.ID] = server
		}
	}
	for id, c := range sockets {
		if c.Listens {
			c.Clients = append(c.Clients, served[addresses[id]]...)
			sockets[id] = c
		}
	}
	if err != nil {
		err = fmt.Errorf("the kernel does not list its Unix sockets: %w", err)
	}
	return sockets, err
}

// unixAddress is a socket's name, with the inode and device of its file. The name alone can be relative, or used twice.
type unixAddress struct{ name, file string }

func parseUnixSocket(reply []byte) (c Channel, address unixAddress) {
	c = Channel{Listens: reply[2] == stateListening, ID: uint64(binary.NativeEndian.Uint32(reply[4:]))}
	for rest := reply[diagReplySize:]; len(rest) >= unix.SizeofRtAttr; {
		size := int(binary.NativeEndian.Uint16(rest))
		if size < unix.SizeofRtAttr || size > len(rest) {
			break
		}
		switch kind, value := binary.NativeEndian.Uint16(rest[2:]), rest[unix.SizeofRtAttr:size]; {
		case kind == nameAttribute:
			c.Path = strings.TrimRight(string(value), "\x00")
			address.name = c.Path
		case kind == fileAttribute:
			address.file = string(value)
		case kind == peerAttribute && len(value) == 4:
			c.Peer = uint64(binary.NativeEndian.Uint32(value))
		case kind == pendingAttribute:
			for ; len(value) >= 4; value = value[4:] {
				c.Clients = append(c.Clients, uint64(binary.NativeEndian.Uint32(value)))
			}
		}
		rest = rest[min(len(rest), (size+3)&^3):]
	}
	return c, address
}

func dumpUnixSockets() (replies [][]byte, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	request := unixDiagRequest{Family: unix.AF_UNIX, States: ^uint32(0), Show: showName | showFile | showPeer | showPending}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	message, _ := binary.Append(nil, binary.NativeEndian, request)
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return nil, err
	}
	for {
		batch := make([]byte, 32<<10)
		n, _, err := unix.Recvfrom(fd, batch, unix.MSG_DONTWAIT)
		if err != nil {
			return replies, err
		}
		messages, err := syscall.ParseNetlinkMessage(batch[:n])
		if err != nil {
			return replies, err
		}
		for _, m := range messages {
			switch {
			case m.Header.Type == unix.NLMSG_DONE:
				return replies, nil
			case m.Header.Type == unix.NLMSG_ERROR:
				return replies, errors.ErrUnsupported
			case len(m.Data) >= diagReplySize:
				replies = append(replies, m.Data)
			}
		}
	}
}

// ReadDetails reads a process's arguments, folder and signal handlers.
func ReadDetails(pid int) Details {
	block, _ := os.ReadFile(Path(pid, "cmdline"))
	_, rest, _ := strings.Cut(firstLine(Path(pid, "status")), "\nSigCgt:\t")
	field, _, _ := strings.Cut(rest, "\n")
	handled, _ := strconv.ParseUint(field, 16, 64)
	return Details{Argv: parseArgv(block), Cwd: Cwd(pid), HandlesTerm: handled&termBit != 0}
}

// Service names the systemd service or the container that a process runs in, or is "". Children inherit it.
func Service(pid int) string {
	for line := range strings.Lines(firstLine(Path(pid, "cgroup"))) {
		if !strings.HasPrefix(line, "0::") && !strings.Contains(line, ":name=systemd:") {
			continue
		}
		// The innermost unit counts: a user's terminal is a scope inside the service that manages that user.
		for group := strings.TrimSpace(line); strings.Contains(group, "/"); group = path.Dir(group) {
			switch unit := path.Base(group); {
			case strings.HasSuffix(unit, ".service"), strings.HasPrefix(unit, "docker-"), strings.HasPrefix(unit, "libpod-"):
				return unit
			case strings.HasSuffix(unit, ".scope"):
				return ""
			}
		}
	}
	return ""
}
