package xnu

import (
	"bytes"
	"encoding/binary"
	"net/netip"
)

// Pipe is one end of a pipe. Both ends have the same ID.
type Pipe struct {
	FD            int
	ID            uint64
	Reads, Writes bool
}

// Pipes lists a process's pipes.
func (c Call) Pipes(pid int) (pipes []Pipe) {
	for _, fd := range c.descriptors(pid, typePipe) {
		info, err := ask[pipeInfo](c, callDescriptor, pid, flavorPipe, fd)
		if err != nil {
			continue
		}
		// The kernel gives each end a handle of its own (bsd/kern/sys_pipe.c, fill_pipeinfo).
		id := info.ID
		if info.Peer != 0 {
			id = min(id, info.Peer)
		}
		pipes = append(pipes, Pipe{FD: int(fd), ID: id, Reads: info.Flags&openToRead != 0, Writes: info.Flags&openToWrite != 0})
	}
	return pipes
}

// Socket is a TCP socket or a Unix socket, as fill_socketinfo describes it (bsd/kern/socket_info.c).
type Socket struct {
	FD           int
	ID           uint64
	TCP, Listens bool
	// Local and Remote are a TCP socket's ends.
	Local, Remote netip.AddrPort
	// The rest is a Unix socket's. One that was accepted has its listener's Path.
	Peer           uint64
	Path, PeerPath string
}

// Sockets lists a process's TCP and Unix sockets.
func (c Call) Sockets(pid int) (sockets []Socket) {
	for _, fd := range c.descriptors(pid, typeSocket) {
		info, err := ask[socketInfo](c, callDescriptor, pid, flavorSocket, fd)
		if err != nil {
			continue
		}
		s := Socket{FD: int(fd), ID: info.ID, TCP: info.Kind == kindTCP, Listens: info.Options&optionListens != 0}
		// Both structures fit in the union, so neither can fail to decode.
		switch info.Kind {
		case kindTCP:
			var tcp tcpInfo
			_, _ = binary.Decode(info.Protocol[:], binary.LittleEndian, &tcp)
			s.Local, s.Remote = tcp.endpoint(tcp.Local, tcp.LocalPort), tcp.endpoint(tcp.Remote, tcp.RemotePort)
		case kindUnix:
			var unix unixInfo
			_, _ = binary.Decode(info.Protocol[:], binary.LittleEndian, &unix)
			s.Peer, s.Path, s.PeerPath = unix.Peer, cString(unix.Path[:]), cString(unix.PeerPath[:])
		default:
			continue
		}
		sockets = append(sockets, s)
	}
	return sockets
}

func (t tcpInfo) endpoint(raw [16]byte, port [4]byte) netip.AddrPort {
	addr := netip.AddrFrom16(raw).Unmap()
	if t.Version&addressIsIPv4 != 0 {
		addr = netip.AddrFrom4([4]byte(raw[ipv4Offset:]))
	}
	return netip.AddrPortFrom(addr, binary.BigEndian.Uint16(port[:]))
}

func cString(raw []byte) string {
	text, _, _ := bytes.Cut(raw, []byte{0})
	return string(text)
}
