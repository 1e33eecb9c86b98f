package scan

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

const (
	// slowRefresh is how often ports, panes and branches are read anew.
	slowRefresh = 30 * time.Second
	loadRefresh = 5 * time.Second
	// opening is how long a new process is checked for ports at every scan.
	opening = 10 * time.Second
	// cpuWindow is the shortest time over which CPU use means anything, as it is counted in 10 ms ticks.
	cpuWindow = 500 * time.Millisecond
)

// display holds the figures that are only shown, between the scans that read them.
type display struct {
	read      time.Time
	ports     map[model.Identity][]int
	checkouts map[string]checkout
	servers   map[string]serverPanes
	usage     map[model.Identity]usage
	meter     proc.LoadMeter
	load      model.Load
	loadAt    time.Time
	headline  headline
}

type usage struct {
	at      time.Time
	cpuTime time.Duration
	percent float64
}

type checkout struct{ top, branch string }

type serverPanes struct {
	at    time.Time
	panes map[int]model.Pane
}

type headline struct {
	// downs changes when another row goes down, and only then is the history read.
	downs int
	event *model.Event
}

func (p *pass) decorate() {
	d := &p.display
	if p.query.Depth != Tick || p.now.Sub(d.read) > slowRefresh {
		d.read, d.ports, d.checkouts, d.servers = p.now, nil, map[string]checkout{}, nil
	}
	p.readPorts()
	usages := map[model.Identity]usage{}
	for i := range p.view.Sessions {
		row := &p.view.Sessions[i]
		for j := range row.Processes {
			m := &row.Processes[j]
			p.measure(m, usages)
			row.RSS, row.CPU, row.Ports = row.RSS+m.RSS, row.CPU+m.CPU, append(row.Ports, m.Ports...)
		}
		row.CPU, row.Ports = math.Round(row.CPU*10)/10, slices.Compact(slices.Sorted(slices.Values(row.Ports)))
		row.Pane = p.paneOf(row)
		if cwd := row.Conversation.Cwd; cwd != "" && !row.Folded(p.now) {
			if _, known := d.checkouts[cwd]; !known {
				d.checkouts[cwd] = findCheckout(cwd)
			}
			row.Checkout, row.Branch = d.checkouts[cwd].top, d.checkouts[cwd].branch
		}
	}
	d.usage = usages
	model.MarkSharedCheckouts(p.view.Sessions)
	if p.query.Depth != Tick || p.now.Sub(d.loadAt) > loadRefresh {
		d.load, d.loadAt = d.meter.Read(), p.now
	}
	p.view.Load, p.view.Watching, p.view.Headline = d.load, p.store.Watching(), p.lastMassDeath()
}

func (p *pass) measure(m *model.Member, usages map[model.Identity]usage) {
	e := p.table.Find(m.Identity)
	if e == nil {
		return
	}
	proc.Measure(&e.Process)
	u, known := p.display.usage[m.Identity]
	if !known {
		// With one reading, the best figure is the average since the start.
		u.at = e.Started
	}
	if window := p.now.Sub(u.at); window >= cpuWindow {
		u = usage{at: p.now, cpuTime: e.CPUTime, percent: max(0, math.Round(1000*float64(e.CPUTime-u.cpuTime)/float64(window))/10)}
	}
	usages[m.Identity] = u
	m.RSS, m.CPU, m.Ports = e.RSS, u.percent, p.display.ports[m.Identity]
}

func (p *pass) readPorts() {
	ports := map[model.Identity][]int{}
	var ask []int
	for _, row := range p.view.Sessions {
		for _, m := range row.Processes {
			known, ok := p.display.ports[m.Identity]
			if e := p.table.Find(m.Identity); e != nil && (!ok || p.now.Sub(e.Started) < opening) {
				ask = append(ask, m.PID)
			}
			ports[m.Identity] = known
		}
	}
	for pid, open := range proc.Ports(ask) {
		ports[p.table.Get(pid).Identity] = slices.Compact(slices.Sorted(slices.Values(open)))
	}
	p.display.ports = ports
}

// paneOf finds the pane that a session is shown in. For a daemon's thread that is a client that names it.
func (p *pass) paneOf(row *model.Session) *model.Pane {
	for _, id := range row.Owners {
		if e := p.table.Find(id); e != nil && !row.Shared {
			if pane := p.paneAround(e, slowRefresh); pane != nil {
				return pane
			}
		}
	}
	for _, e := range p.sighted {
		f := p.factsOf(e)
		if row.Status == model.Live && row.SessionID != "" && f.is(row.Agent) && !f.plays(agents.Server) && f.sighting.Conversation.SessionID == row.SessionID {
			return p.paneAround(e, slowRefresh)
		}
	}
	if client := p.soleClient(row); client != nil {
		return p.paneAround(client, slowRefresh)
	}
	return nil
}

// soleClient is the only terminal in the folder of a daemon's only thread there. It is a guess, and directs no action.
func (p *pass) soleClient(row *model.Session) (client *proc.Entry) {
	cwd := row.Conversation.Cwd
	if !row.Shared || row.Status != model.Live || cwd == "" {
		return nil
	}
	for _, other := range p.rows {
		if other.ID != row.ID && other.Shared && other.Agent == row.Agent && other.Conversation.Cwd == cwd {
			return nil
		}
	}
	for _, e := range p.sighted {
		f := p.factsOf(e)
		if !f.is(row.Agent) || !f.plays(agents.Helper) || f.sighting.Conversation.Headless || e.TTY == 0 || !p.standingOf(e).inScope {
			continue
		}
		if proc.Cwd(e.PID) != cwd || p.ownsTerminal(e, row.Agent) {
			continue
		}
		// A launcher and the program under it are one terminal.
		if f.sighting.Conversation.SessionID != "" || client != nil && client.TTY != e.TTY {
			return nil
		}
		client = e
	}
	return client
}

// ownsTerminal reports that the terminal of a process shows a session that needs no daemon.
func (p *pass) ownsTerminal(e *proc.Entry, agent string) bool {
	return slices.ContainsFunc(p.sighted, func(other *proc.Entry) bool {
		row := p.conversationOf(other.Identity, agent)
		return other.TTY == e.TTY && row != nil && !row.Shared
	})
}

func (p *pass) paneTitle(e *proc.Entry) string {
	if pane := p.paneAround(e, time.Second); pane != nil {
		return pane.Title
	}
	return ""
}

// paneAround finds the pane whose terminal a process runs on, from a listing no older than maxAge.
func (p *pass) paneAround(e *proc.Entry, maxAge time.Duration) *model.Pane {
	line := append([]*proc.Entry{e}, p.table.Ancestors(e)...)
	for i, top := range line[:len(line)-1] {
		if p.factsOf(line[i+1]).boundary != agents.Multiplexer || top.TTY != e.TTY {
			continue
		}
		socket := tmux.SocketOf(top.Program.Env["TMUX"])
		server, known := p.display.servers[socket]
		if !known || p.now.Sub(server.at) > maxAge || top.Started.After(server.at) {
			if server = (serverPanes{at: p.now}); tmux.Ours(socket) {
				server.panes, _ = tmux.Server{Socket: socket}.Panes()
			}
			if p.display.servers == nil {
				p.display.servers = map[string]serverPanes{}
			}
			p.display.servers[socket] = server
		}
		if pane, ok := server.panes[top.PID]; ok {
			return &pane
		}
	}
	return nil
}

// findCheckout reads the branch from git's files, since running git would obey the project's own config.
func findCheckout(dir string) checkout {
	for ; ; dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if linked, ok := strings.CutPrefix(strings.TrimSpace(string(locks.Slurp(gitDir))), "gitdir: "); ok {
			if gitDir = linked; !filepath.IsAbs(linked) {
				gitDir = filepath.Join(dir, linked)
			}
		}
		if head := strings.TrimSpace(string(locks.Slurp(filepath.Join(gitDir, "HEAD")))); head != "" {
			branch, named := strings.CutPrefix(head, "ref: refs/heads/")
			if !named {
				branch = head[:min(8, len(head))]
			}
			return checkout{top: model.Clean(dir), branch: model.Summary(branch)}
		}
		if dir == filepath.Dir(dir) {
			return checkout{}
		}
	}
}

func (p *pass) lastMassDeath() *model.Event {
	down := map[string]bool{}
	for id, record := range p.ledger {
		if row := p.rows[id]; row != nil && row.State == model.Down && !row.Folded(p.now) && record.Ending != nil && record.Ending.Logged {
			down[id] = true
		}
	}
	if h := &p.display.headline; h.downs != len(down) {
		h.downs, h.event = len(down), nil
		for _, event := range p.store.Recent() {
			if event.Kind == model.EventMassDeath && slices.ContainsFunc(event.Sessions, func(s model.Subject) bool {
				return down[s.ID] && p.ledger[s.ID].Ending.Time.Equal(s.Time.Time)
			}) {
				h.event = &event
			}
		}
	}
	return p.display.headline.event
}
