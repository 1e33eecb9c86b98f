package fakekernel

import (
	"fmt"
	"slices"

	"agentwall/proc"
)

// firstFD follows stdin, stdout and stderr.
const firstFD = 3

// addSocket opens a socket, and returns its id.
func (p *Process) addSocket(socket proc.Channel) uint64 {
	p.kernel.lastChannel++
	socket.ID, socket.FD, socket.Reads, socket.Writes = p.kernel.lastChannel, firstFD+len(p.channels), true, true
	p.channels = append(p.channels, socket)
	return socket.ID
}

// Listen listens on a TCP port until the process ends.
func (p *Process) Listen(port int) {
	defer p.lockedAlive()()
	p.addSocket(proc.Channel{Listens: true, Port: port})
}

// Connect makes the process a client of a port that the server listens on.
func (p *Process) Connect(server *Process, port int) {
	defer p.lockedAlive()()
	i := slices.IndexFunc(server.channels, func(c proc.Channel) bool { return c.Listens && c.Port == port })
	if i < 0 {
		panic(fmt.Sprintf("fakekernel: process %v does not listen on port %d", server.Identity, port))
	}
	client := p.addSocket(proc.Channel{})
	clientEnd := len(p.channels) - 1
	accepted := server.addSocket(proc.Channel{Peer: client})
	p.channels[clientEnd].Peer = accepted
	server.channels[i].Clients = append(slices.Clip(server.channels[i].Clients), client)
}

// Channels implements proc.Kernel.
func (k *Kernel) Channels(pids []int) (map[int][]proc.Channel, error) {
	defer k.locked()()
	channels := map[int][]proc.Channel{}
	for _, pid := range pids {
		if open := k.living(pid).channels; len(open) > 0 {
			channels[pid] = slices.Clone(open)
		}
	}
	return channels, nil
}

// Ports implements proc.Kernel.
func (k *Kernel) Ports(pids []int) map[int][]int {
	defer k.locked()()
	ports := map[int][]int{}
	for _, pid := range pids {
		for _, channel := range k.living(pid).channels {
			if channel.Listens {
				ports[pid] = append(ports[pid], channel.Port)
			}
		}
		slices.Sort(ports[pid])
	}
	return ports
}

// PortInUse implements proc.Kernel.
func (k *Kernel) PortInUse(port int) bool {
	all, _ := k.Processes()
	return slices.ContainsFunc(all, func(p proc.Process) bool { return slices.Contains(k.Ports([]int{p.PID})[p.PID], port) })
}
