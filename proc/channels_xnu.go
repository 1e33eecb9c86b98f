package proc

import (
	"slices"

	"agentwall/proc/xnu"
)

// xnuDescriptors is the part of xnu.Call that lists what a process has open.
type xnuDescriptors interface {
	Sockets(pid int) []xnu.Socket
	Pipes(pid int) []xnu.Pipe
}

// xnuChannels is Channels for macOS. That has no table of sockets, so a server's clients are looked for in every process.
func xnuChannels(call xnuDescriptors, pids []int, everyone func() []int) map[int][]Channel {
	channels, sockets, mayServe := map[int][]Channel{}, map[int][]xnu.Socket{}, false
	for _, pid := range pids {
		sockets[pid] = call.Sockets(pid)
		mayServe = mayServe || slices.ContainsFunc(sockets[pid], func(s xnu.Socket) bool { return s.TCP || s.Listens })
	}
	if mayServe {
		for _, pid := range everyone() {
			if _, read := sockets[pid]; !read {
				sockets[pid] = call.Sockets(pid)
			}
		}
	}
	var tcp []tcpSocket
	clientsAt := map[string][]uint64{}
	for _, open := range sockets {
		for _, s := range open {
			if s.TCP {
				tcp = append(tcp, tcpSocket{id: s.ID, local: s.Local, remote: s.Remote, listens: s.Listens})
			} else if s.PeerPath != "" {
				clientsAt[s.PeerPath] = append(clientsAt[s.PeerPath], s.ID)
			}
		}
	}
	paired := pairTCP(tcp)
	for _, pid := range pids {
		for _, p := range call.Pipes(pid) {
			channels[pid] = append(channels[pid], Channel{FD: p.FD, ID: p.ID, Peer: p.ID, Reads: p.Reads, Writes: p.Writes})
		}
		for _, s := range sockets[pid] {
			c := Channel{Listens: s.Listens, Peer: s.Peer, Path: s.Path}
			switch {
			case s.TCP:
				c = paired[s.ID]
			case s.Listens:
				c.Clients = clientsAt[s.Path]
			case s.Path != "" && s.Peer != 0:
				c.Clients = []uint64{s.Peer}
			}
			c.FD, c.ID, c.Reads, c.Writes = s.FD, s.ID, true, true
			channels[pid] = append(channels[pid], c)
		}
	}
	return channels
}

// xnuPorts is Ports for macOS.
func xnuPorts(call xnuDescriptors, pids []int) map[int][]int {
	ports := map[int][]int{}
	for _, pid := range pids {
		for _, s := range call.Sockets(pid) {
			if port := int(s.Local.Port()); s.TCP && s.Listens && !slices.Contains(ports[pid], port) {
				ports[pid] = append(ports[pid], port)
			}
		}
		slices.Sort(ports[pid])
	}
	return ports
}
