package scan

import (
	"math"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/proc"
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
	ports     map[proc.Identity][]int
	checkouts map[string]checkout
	servers   map[string]serverPanes
	usage     map[proc.Identity]usage
	meter     proc.LoadMeter
	load      proc.Load
	loadAt    time.Time
	headline  headline
}

type usage struct {
	at      time.Time
	cpuTime time.Duration
	percent float64
}

func (p *pass) decorate() {
	d := &p.display
	if p.query.Depth != Tick || p.now.Sub(d.read) > slowRefresh {
		d.read, d.ports, d.checkouts, d.servers = p.now, nil, map[string]checkout{}, nil
	}
	p.readPorts()
	usages := map[proc.Identity]usage{}
	for i := range p.view.Rows {
		row := &p.view.Rows[i]
		for j := range row.Processes {
			m := &row.Processes[j]
			if p.measure(m, usages); m.Owner && row.Has(model.Duplicate) {
				p.locate(m, row.Claims)
			}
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
	if p.query.Depth != Tick || p.now.Sub(d.loadAt) > loadRefresh {
		d.load, d.loadAt = d.meter.Read(), p.now
	}
	p.view.Load, p.view.Watching, p.view.Headline = d.load, p.store.Watching(), p.lastMassDeath()
}

func (p *pass) measure(m *model.Member, usages map[proc.Identity]usage) {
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
	ports := map[proc.Identity][]int{}
	var ask []int
	for _, row := range p.view.Rows {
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
