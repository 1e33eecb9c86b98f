package rows

import (
	"cmp"
	"time"

	"agentwall/model"
	"agentwall/model/world"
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
func (d describer) noteRunaway(row *Row, answer world.Answer) {
	if len(answer.CPUTime) == 0 || row.State != model.Idle && !row.Status.Gone() {
		return
	}
	e, known := d.before.efforts[row.ID]
	if !known {
		e.cpu.since = d.busySinceAtFirstSight(row, answer.CPUTime)
	}
	cpuSeconds := make(map[proc.Identity]float64, len(row.Processes))
	for i, m := range row.Processes {
		cpuSeconds[m.Identity] = answer.CPUTime[i].Seconds()
	}
	e.cpu = e.cpu.next(d.Time, cpuWindow, mostOfACore, cpuSeconds)
	e.writing = e.writing.next(d.Time, writeWindow, 0, answer.BytesWritten)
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
func (d describer) busySinceAtFirstSight(row *Row, used []time.Duration) (since time.Time) {
	for i, m := range row.Processes {
		p := d.Get(m.PID)
		from := latest(p.Started, row.Since.Time)
		usedSince := used[i] - from.Sub(p.Started)
		if usedSince.Seconds() > mostOfACore*d.Time.Sub(from).Seconds() && (since.IsZero() || from.Before(since)) {
			since = from
		}
	}
	return since
}
