// Package figures adds to a snapshot what is only shown: memory, CPU, ports, panes, projects, branches and the host's load.
// No state and no action depends on any of it.
package figures

import (
	"iter"
	"math"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/project"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/world"
	"agentwall/proc"
)

const (
	// slowRefresh is how often ports, panes and branches are read anew.
	slowRefresh = 30 * time.Second
	loadRefresh = 5 * time.Second
	// portOpening is how long a new process is checked for ports at every scan.
	portOpening = 10 * time.Second
	// cpuWindow is the shortest time over which CPU use means anything, as it is counted in 10 ms ticks.
	cpuWindow = 500 * time.Millisecond
)

// Reader keeps the figures between the scans that read them. It is not safe for concurrent use.
type Reader struct {
	Kernel   proc.Kernel
	Panes    *scan.Panes
	Projects *project.Finder

	read     time.Time
	ports    map[proc.Identity][]int
	usage    map[proc.Identity]usage
	meter    proc.LoadMeter
	load     proc.Load
	loadRead time.Time
}

type usage struct {
	at      time.Time
	cpuTime time.Duration
	percent float64
	rss     uint64
}

// next is the usage after another reading of its process.
func (u usage) next(p proc.Process, now time.Time) usage {
	if window := now.Sub(u.at); window >= cpuWindow {
		u = usage{at: now, cpuTime: p.CPUTime, percent: max(0, math.Round(1000*float64(p.CPUTime-u.cpuTime)/float64(window))/10)}
	}
	u.rss = p.RSS
	return u
}

// Snapshot is a result's snapshot with its figures. After a tick, the slow ones may be a little old.
func (r *Reader) Snapshot(result *rows.Result, depth scan.Depth) model.Snapshot {
	if depth != scan.Tick || result.Time.Sub(r.read) > slowRefresh {
		r.read, r.ports = result.Time, nil
		r.Projects.Forget()
		r.Panes.Forget()
	}
	r.readLoad(result.Time, depth != scan.Tick)
	r.readPorts(result)
	r.measure(result)
	snapshot := result.Snapshot()
	snapshot.Load = r.load
	for i := range result.Rows {
		r.fill(&snapshot.Sessions[i], &result.Rows[i], result)
	}
	model.MarkSharedCheckouts(snapshot.Sessions)
	return snapshot
}

// Renew is an earlier snapshot with the load, memory and CPU use of now, for a time in which nothing else has changed.
// Latest gives a process as it is now. The two snapshots share their rows if no figure of any differs.
func (r *Reader) Renew(snapshot model.Snapshot, now time.Time, latest func(pid int) proc.Process) model.Snapshot {
	r.readLoad(now, false)
	snapshot.Time, snapshot.Load = model.At(now), r.load
	differs := false
	for id, before := range r.usage {
		after := before.next(latest(id.PID), now)
		r.usage[id], differs = after, differs || after.rss != before.rss || after.percent != before.percent
	}
	if differs {
		snapshot.Sessions = slices.Clone(snapshot.Sessions)
		for i := range snapshot.Sessions {
			r.fillUsage(&snapshot.Sessions[i])
		}
	}
	return snapshot
}

func (r *Reader) readLoad(now time.Time, anyway bool) {
	if anyway || now.Sub(r.loadRead) > loadRefresh {
		r.load, r.loadRead = r.meter.Read(), now
	}
}

// fillUsage gives a row a list of processes of its own, with their memory and CPU use.
func (r *Reader) fillUsage(s *model.Session) {
	s.Processes, s.RSS, s.CPU = slices.Clone(s.Processes), 0, 0
	for i := range s.Processes {
		m := &s.Processes[i]
		m.RSS, m.CPU = r.usage[m.Identity].rss, r.usage[m.Identity].percent
		s.RSS, s.CPU = s.RSS+m.RSS, s.CPU+m.CPU
	}
	s.CPU = math.Round(s.CPU*10) / 10
}

func (r *Reader) fill(s *model.Session, row *rows.Row, result *rows.Result) {
	r.fillUsage(s)
	for i := range s.Processes {
		m := &s.Processes[i]
		m.Ports = r.ports[m.Identity]
		s.Ports = append(s.Ports, m.Ports...)
		if m.Owner && s.Has(model.Duplicate) {
			m.Pane, m.State = r.paneAround(result, result.Find(m.Identity)), stateOf(m.Identity, row.Claims)
		}
	}
	s.Ports = slices.Compact(slices.Sorted(slices.Values(s.Ports)))
	r.setTerminal(s, row, result)
	unread := result.Silent
	if row.Conversation.HasPrivateHome() {
		// Our folder of that name need not be the container's.
		unread = []string{row.Conversation.Cwd}
	}
	SetPlace(s, row.Conversation.Cwd, r.Projects, unread)
}

// stateOf is what one of several owners says of itself.
func stateOf(owner proc.Identity, claims []locks.Claim) (state model.State) {
	for _, c := range claims {
		if c.Owner == owner && c.Role == "" {
			state = c.Activity.State
		}
	}
	return state
}

// shown lists the processes of the rows on the wall.
func shown(result *rows.Result) iter.Seq[*world.Process] {
	return func(yield func(*world.Process) bool) {
		for i := range result.Rows {
			for _, m := range result.Rows[i].Processes {
				if !yield(result.Get(m.PID)) {
					return
				}
			}
		}
	}
}

func (r *Reader) measure(result *rows.Result) {
	usages := map[proc.Identity]usage{}
	for member := range shown(result) {
		p := member.Process
		r.Kernel.Measure(&p)
		u, known := r.usage[p.Identity]
		if !known {
			// With one reading, the best figure is the average since the start.
			u.at = p.Started
		}
		usages[p.Identity] = u.next(p, result.Time)
	}
	r.usage = usages
}

func (r *Reader) readPorts(result *rows.Result) {
	ports := map[proc.Identity][]int{}
	var ask []int
	for p := range shown(result) {
		known, ok := r.ports[p.Identity]
		if !ok || result.Time.Sub(p.Started) < portOpening {
			ask = append(ask, p.PID)
		}
		ports[p.Identity] = known
	}
	for pid, open := range r.Kernel.Ports(ask) {
		ports[result.Get(pid).Identity] = slices.Compact(slices.Sorted(slices.Values(open)))
	}
	r.ports = ports
}
