package bystander

import (
	"fmt"
	"slices"

	"agentwall/locks/agents"
	"agentwall/proc"
)

// node is one process, as the rules for sparing see it.
type node struct {
	proc.Process
	name     string
	channels []proc.Channel
	// kind is set for a program that serves all of a user's processes.
	kind agents.Boundary
	// target marks an agent, or a process that was named. Nothing spares it.
	target      bool
	handlesTerm bool
	// user says who it is, if it stays and may be a server's client.
	user string
}

// neighbourhood is all that decides which processes of a stop others depend on.
type neighbourhood struct {
	// ending are the processes that would be ended, oldest first.
	ending []*node
	// spared are known to stay, and so must what they depend on.
	spared []*node
	// users are the processes of the other live sessions, and those under the spared.
	users []*node
}

// sparing works out who is spared. It starts from what is known to stay, so
// processes that only depend on each other are not spared.
type sparing struct {
	neighbourhood
	why      map[int]string
	byPID    map[int]*node
	children map[int][]*node
	// servers has the ending processes that serve each client socket, and readers those that have each channel as their input.
	servers, readers map[uint64][]*node
	queue            []*node
	connected        map[int]bool
}

// dependedOn gives the reason for each ending process that must be spared, by its pid.
func (n neighbourhood) dependedOn() map[int]string {
	s := &sparing{
		neighbourhood: n, why: map[int]string{}, byPID: map[int]*node{}, children: map[int][]*node{},
		servers: map[uint64][]*node{}, readers: map[uint64][]*node{}, queue: slices.Clone(n.spared), connected: map[int]bool{},
	}
	for _, p := range n.ending {
		s.byPID[p.PID], s.children[p.PPID] = p, append(s.children[p.PPID], p)
		for _, c := range p.channels {
			for _, client := range c.Clients {
				s.servers[client] = append(s.servers[client], p)
			}
			if c.FD == 0 && c.Reads {
				s.readers[c.ID] = append(s.readers[c.ID], p)
			}
		}
	}
	for _, p := range n.ending {
		if p.kind != "" {
			s.spare(p, string(p.kind))
		}
		// A server that is itself the target goes with its workers.
		for _, c := range p.channels {
			for _, client := range c.Clients {
				if p.target {
					delete(s.servers, client)
				}
			}
		}
	}
	for _, user := range n.users {
		s.spareServersOf(user, user.user)
	}
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		p := s.queue[0]
		for _, child := range s.children[p.PID] {
			s.spare(child, "under "+p.String()+", which is spared")
		}
		s.spareServersOf(p, p.String())
		s.spareHelpersOf(p)
		s.spareTerminalOf(p)
		s.spareLauncherOf(p)
	}
	return s.why
}

func (p *node) String() string { return fmt.Sprintf("pid %d %s", p.PID, p.name) }

func (p *node) withKind() string {
	if p.kind == "" {
		return p.String()
	}
	return p.String() + ", " + string(p.kind) + ","
}

func (s *sparing) spare(p *node, why string) {
	if !p.target && s.why[p.PID] == "" {
		s.why[p.PID], s.queue = why, append(s.queue, p)
	}
}

func (s *sparing) spareServersOf(client *node, who string) {
	for _, c := range client.channels {
		for _, server := range s.servers[c.ID] {
			s.connected[server.PID] = true
			s.spare(server, "a server that "+who+" is connected to")
		}
	}
}

// spareHelpersOf finds what a process talks to through that one's input and output, as ssh does with its proxy.
// A server also depends on the reader of its log, since it would be sent SIGPIPE.
func (s *sparing) spareHelpersOf(p *node) {
	for _, c := range p.channels {
		if !c.Writes {
			continue
		}
		for _, helper := range s.readers[c.Peer] {
			if c.FD > 2 && feeds(helper, p) {
				s.spare(helper, p.withKind()+" depends on it")
			} else if s.connected[p.PID] && (c.FD == 1 || c.FD == 2) {
				s.spare(helper, "it reads the output of "+p.String())
			}
		}
	}
}

// feeds reports that one process writes to a pipe or a Unix socket that another reads.
func feeds(writer, reader *node) bool {
	return slices.ContainsFunc(writer.channels, func(out proc.Channel) bool {
		return out.Writes && slices.ContainsFunc(reader.channels, func(in proc.Channel) bool { return in.Reads && in.ID == out.Peer })
	})
}

// spareTerminalOf keeps a terminal open: it hangs up when its session's leader ends, or the program that made it for that leader.
func (s *sparing) spareTerminalOf(p *node) {
	leader := s.byPID[p.Session]
	if p.Session == p.PID {
		leader = p
	}
	if p.TTY == 0 || leader == nil {
		return
	}
	if maker := s.byPID[leader.PPID]; maker != nil && maker.TTY != p.TTY {
		s.spare(maker, "it provides the terminal of "+p.String())
	}
}

// spareLauncherOf keeps a program that runs nothing but a server, and that may pass TERM on to it, as npm does.
func (s *sparing) spareLauncherOf(server *node) {
	if !s.connected[server.PID] {
		return
	}
	for p := server; ; {
		parent := s.byPID[p.PPID]
		if parent == nil || parent.target || parent.Start > p.Start || len(s.children[p.PPID]) > 1 {
			return
		}
		if p = parent; p.handlesTerm {
			s.spare(p, "it runs "+server.String()+", and could pass TERM on to it")
		}
	}
}
