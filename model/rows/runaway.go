package rows

import (
	"cmp"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

const (
	// runawayTime is how long the processes of an idle or dead session may stay busy before it counts as a runaway.
	runawayTime = 5 * time.Minute
	// mostOfACore is the share of one core from which they count as busy.
	mostOfACore = 0.7
	// cpuWindow is the time over which that share is measured.
	cpuWindow = 15 * time.Second
	// writeWindow is longer, since Linux counts a write only when it dirties a clean page, and cleans a page after half a minute.
	writeWindow = time.Minute
)

// effort follows a counter of each of some processes, and knows since when their sum has kept growing fast enough.
type effort struct {
	// since is zero while the processes are not busy.
	since, sampled time.Time
	counts         map[proc.Identity]float64
}

// next takes a new sample once the window has passed. The processes are busy if the counters grow faster than rate, a second.
func (e effort) next(now time.Time, window time.Duration, rate float64, counts map[proc.Identity]float64) effort {
	passed := now.Sub(e.sampled)
	switch {
	case e.counts == nil || passed < 0:
		return effort{since: e.since, sampled: now, counts: counts}
	case passed < window:
		return e
	}
	grown := 0.0
	for id, count := range counts {
		grown += count - e.counts[id]
	}
	next := effort{sampled: now, counts: counts}
	if grown > rate*passed.Seconds() {
		next.since = cmp.Or(e.since, e.sampled)
	}
	return next
}

func (e effort) hasLasted(now time.Time) bool {
	return !e.since.IsZero() && now.Sub(e.since) >= runawayTime
}

type efforts struct{ cpu, writing effort }

// noteRunaway flags an idle or dead session whose processes keep a core busy, or whose leftovers keep writing to disk.
func (d describer) noteRunaway(row *Row, bytesWritten map[proc.Identity]float64) {
	if row.Lock || len(row.Processes) == 0 || row.State != model.Idle && !row.Status.Gone() {
		return
	}
	e, known := d.before.efforts[row.ID]
	if !known {
		e.cpu.since = d.busySinceAtFirstSight(row)
	}
	cpuSeconds := make(map[proc.Identity]float64, len(row.Processes))
	for _, m := range row.Processes {
		cpuSeconds[m.Identity] = d.Get(m.PID).CPUTime.Seconds()
	}
	e.cpu = e.cpu.next(d.Time, cpuWindow, mostOfACore, cpuSeconds)
	e.writing = e.writing.next(d.Time, writeWindow, 0, bytesWritten)
	d.after.efforts[row.ID] = e

	switch {
	case e.cpu.hasLasted(d.Time):
		row.flag(model.Runaway, "its processes have used most of a core for over five minutes")
	case e.writing.hasLasted(d.Time):
		row.flag(model.Runaway, "its leftovers have kept writing to disk for over five minutes")
	}
}

// busySinceAtFirstSight serves a command that looks only once. It finds a process that has used too much CPU
// to have been quiet since the session fell idle, even if it had used a whole core before that.
func (d describer) busySinceAtFirstSight(row *Row) (since time.Time) {
	for _, m := range row.Processes {
		p := d.Get(m.PID)
		from := latest(p.Started, row.Since.Time)
		usedSince := p.CPUTime - from.Sub(p.Started)
		if usedSince.Seconds() > mostOfACore*d.Time.Sub(from).Seconds() && (since.IsZero() || from.Before(since)) {
			since = from
		}
	}
	return since
}
