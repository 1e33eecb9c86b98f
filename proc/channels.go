package proc

import (
	"net/netip"
	"syscall"
)

// termBit is SIGTERM in a set of signals.
const termBit = 1 << (syscall.SIGTERM - 1)

// Channel is a socket or a pipe, as one process has it open.
type Channel struct {
	FD int
	// ID is the same wherever this socket, or either end of this pipe, is open.
	ID uint64
	// Peer is the ID at the other end, or 0 if there is none on this machine. A pipe is its own peer.
	Peer          uint64
	Reads, Writes bool
	// Listens marks a server's socket, on a TCP Port or with none on a Unix socket, which may have a Path.
	Listens bool
	Port    int
	Path    string
	// Clients are the IDs of the sockets that are served through this one, whether or not they were accepted yet.
	Clients []uint64
}

// tcpSocket is a line of the kernel's table. A connection that waits to be accepted has no id.
type tcpSocket struct {
	id            uint64
	local, remote netip.AddrPort
	listens       bool
}

// endpoint gives an IPv4 address one spelling, also on an IPv6 socket.
func endpoint(addr netip.Addr, port uint16) netip.AddrPort {
	return netip.AddrPortFrom(addr.Unmap().WithZone(""), port)
}

// pairTCP joins the two ends of each local connection, and gives each server its clients.
func pairTCP(sockets []tcpSocket) map[uint64]Channel {
	channels := map[uint64]Channel{}
	listeners, connections := map[uint16][]tcpSocket{}, map[[2]netip.AddrPort]uint64{}
	for _, s := range sockets {
		if s.listens {
			listeners[s.local.Port()] = append(listeners[s.local.Port()], s)
			channels[s.id] = Channel{ID: s.id, Listens: true, Port: int(s.local.Port())}
		} else {
			connections[[2]netip.AddrPort{s.local, s.remote}] = s.id
		}
	}
	listenersAt := func(at netip.AddrPort) (ids []uint64) {
		for _, l := range listeners[at.Port()] {
			if l.local == at || l.local.Addr().IsUnspecified() {
				ids = append(ids, l.id)
			}
		}
		return ids
	}
	for ends, id := range connections {
		peer := connections[[2]netip.AddrPort{ends[1], ends[0]}]
		if peer == 0 {
			continue
		}
		servers := listenersAt(ends[0])
		// If the listener has closed, either end could be the server's.
		if id != 0 && (len(servers) > 0 || len(listenersAt(ends[1])) == 0) {
			servers = append(servers, id)
		}
		for _, server := range servers {
			c := channels[server]
			c.ID, c.Clients = server, append(c.Clients, peer)
			channels[server] = c
		}
	}
	return channels
}

// Details is what is read of a process only when a decision about it is due. Argv can hold secrets.
type Details struct {
	Argv []string
	Cwd  string
	// HandlesTerm says that it has a handler for SIGTERM.
	HandlesTerm bool
}
