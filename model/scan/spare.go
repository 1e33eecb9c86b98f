package scan

import (
	"fmt"
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// inUseRefresh is how long ticks trust what was read of the leftovers' sockets.
const inUseRefresh = 15 * time.Second

// Ending is a set of processes that a stop would end.
type Ending struct {
	// Members are in question. Doomed are ended in any case, and so keep no server running.
	Members []model.Member
	Doomed  []proc.Identity
	// Spared are the processes that are already known to stay.
	Spared []proc.Identity
}

// DependedOn gives the reason for each member that must be spared because others depend on it. It follows a scan,
// and reads the members' arguments and sockets. An error says that some sockets could not be read.
func (s *Scanner) DependedOn(ending Ending) (map[proc.Identity]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last.dependedOn(ending)
}

func (p *pass) dependedOn(ending Ending) (map[proc.Identity]string, error) {
	reasons := map[proc.Identity]string{}
	if len(ending.Members) == 0 {
		return reasons, nil
	}
	n, err := p.readNeighbourhood(ending)
	why := n.dependedOn()
	for _, member := range n.ending {
		if why[member.PID] != "" {
			reasons[member.Identity] = why[member.PID]
		}
	}
	return reasons, err
}

func (p *pass) readNeighbourhood(ending Ending) (n neighbourhood, err error) {
	listed := map[proc.Identity]bool{}
	add := func(list *[]*node, id proc.Identity) *node {
		e := p.table.Find(id)
		if e == nil || listed[id] {
			return &node{}
		}
		added := &node{Process: e.Process, name: p.nameOf(e), kind: p.factsOf(e).boundary}
		listed[id], *list = true, append(*list, added)
		return added
	}
	for _, id := range ending.Doomed {
		listed[id] = true
	}
	for _, m := range ending.Members {
		if e := p.table.Find(m.Identity); e != nil {
			add(&n.ending, m.Identity).target = m.Owner || p.factsOf(e).plays(agents.Runner)
		}
	}
	slices.SortFunc(n.ending, func(a, b *node) int { return byAge(p.table.Get(a.PID), p.table.Get(b.PID)) })
	for _, id := range ending.Spared {
		// What runs under a shared daemon is its sessions', and not its own.
		if e := p.table.Find(id); e != nil && p.serves(e) != sharedDaemon {
			add(&n.spared, id)
		}
	}
	// A master that persists has shed its parent and its environment, while its proxy still has the session's marks.
	for _, e := range p.table.Entries() {
		if e.Comm == "ssh" && p.factsOf(e).boundary == agents.SSHMaster {
			add(&n.spared, e.Identity)
		}
	}
	if err = readChannels(slices.Concat(n.ending, n.spared)); p.classify(n.ending) {
		p.eachUser(n.spared, func(id proc.Identity, who string) { add(&n.users, id).user = who })
		_ = readChannels(n.users) // only their IDs are needed
	}
	return n, err
}

func readChannels(nodes []*node) error {
	pids := make([]int, len(nodes))
	for i, n := range nodes {
		pids[i] = n.PID
	}
	channels, err := proc.Channels(pids)
	for _, n := range nodes {
		n.channels = channels[n.PID]
	}
	return err
}

// classify gives each process its kind, and reports whether any has a client.
func (p *pass) classify(nodes []*node) (serving bool) {
	among := map[int]bool{}
	for _, n := range nodes {
		among[n.PID] = true
	}
	for _, n := range nodes {
		if n.kind == "" {
			program, details := p.table.Get(n.PID).Program, proc.ReadDetails(n.PID)
			program.Argv, n.handlesTerm = details.Argv, details.HandlesTerm
			n.kind = agents.SharedAs(asRunning(program, n.channels, !among[n.PPID]))
		}
		serving = serving || slices.ContainsFunc(n.channels, func(c proc.Channel) bool { return len(c.Clients) > 0 })
	}
	return serving
}

func asRunning(program proc.Program, channels []proc.Channel, detached bool) agents.Running {
	r := agents.Running{Program: program, Detached: detached}
	for _, c := range channels {
		if r.Listens = r.Listens || c.Listens; c.Listens && c.Port == 0 {
			r.Sockets = append(r.Sockets, c.Path)
		}
	}
	return r
}

// eachUser visits the processes of the live sessions, and those under the spared, with words for who each is.
func (p *pass) eachUser(spared []*node, visit func(id proc.Identity, who string)) {
	var under func(e *proc.Entry)
	under = func(e *proc.Entry) {
		for _, child := range p.childrenOf(e) {
			visit(child.Identity, fmt.Sprintf("pid %d %s", child.PID, p.nameOf(child)))
			under(child)
		}
	}
	for _, row := range p.rows {
		if row.Status != model.Live || row.Role == model.Editor || row.Role == model.Guard {
			continue
		}
		for _, m := range row.Processes {
			if !m.Leftover {
				visit(m.Identity, fmt.Sprintf("pid %d of a live %s session", m.PID, row.Agent))
			}
		}
	}
	for _, n := range spared {
		under(p.table.Get(n.PID))
	}
}

// inUse is what was last read of the leftovers: why each is spared, or "".
type inUse struct {
	read time.Time
	why  map[proc.Identity]string
}

// withholdShared takes what others depend on out of the leftovers.
func (p *pass) withholdShared() {
	var ending Ending
	stale := p.query.Depth != Tick || p.now.Sub(p.inUse.read) > inUseRefresh
	for _, row := range p.rows {
		if !row.Has(model.Leftovers) {
			continue
		}
		ending.Spared = append(ending.Spared, model.Identities(row.Spared)...)
		for _, m := range row.Leftovers() {
			_, known := p.inUse.why[m.Identity]
			ending.Members, stale = append(ending.Members, m), stale || !known
		}
	}
	if stale {
		p.inUse.read = p.now
		p.inUse.why, _ = p.dependedOn(ending) // a plan reports the error
		for _, m := range ending.Members {
			if _, spared := p.inUse.why[m.Identity]; !spared {
				p.inUse.why[m.Identity] = ""
			}
		}
	}
	for _, row := range p.rows {
		if row.Has(model.Leftovers) {
			withhold(row, p.inUse.why)
		}
	}
}

func withhold(row *Row, reasons map[proc.Identity]string) {
	row.Processes = slices.DeleteFunc(row.Processes, func(m model.Member) bool {
		why := reasons[m.Identity]
		if !m.Leftover || why == "" {
			return false
		}
		row.Withheld = append(row.Withheld, m)
		m.Why, m.Leftover = why, false
		row.Spared = append(row.Spared, m)
		return true
	})
	if len(row.Leftovers()) == 0 {
		row.Flags = slices.DeleteFunc(row.Flags, func(flag model.Flag) bool { return flag == model.Leftovers })
	}
}
