package rows

import (
	"cmp"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/tree"
	"agentwall/model/world"
	"agentwall/proc"
)

// keepAlive is how long a session's last sign of life is kept after its ending could have been logged.
const keepAlive = time.Minute

// Memory is what one result hands to the next, in one process. The zero value remembers nothing.
type Memory struct {
	origins   tree.Origins
	lastAlive map[string]alive
	efforts   map[string]efforts
	// summaries has the masked form of each text that was shown, since masking is slow and texts seldom change.
	summaries map[string]string
	// replies is the same for the replies that are shown whole.
	replies map[string][]string
}

func newMemory(origins tree.Origins) Memory {
	return Memory{
		origins: origins, lastAlive: map[string]alive{}, efforts: map[string]efforts{},
		summaries: map[string]string{}, replies: map[string][]string{},
	}
}

// keepRecent carries over the sessions that are no longer alive, until their endings are in the ledger.
func (m Memory) keepRecent(before Memory, records ledger.Records, now time.Time) {
	for id, last := range before.lastAlive {
		record, known := records[id]
		if _, stillAlive := m.lastAlive[id]; !stillAlive && (now.Sub(last.at) < keepAlive || known && record.Ending == nil) {
			m.lastAlive[id] = last
		}
	}
}

// alive is a session as it was last seen alive.
type alive struct {
	at, stateSince time.Time
	// work has held since stateSince, and earlierWork held until then.
	work, earlierWork work
	// hasMarker says that a file shows the owner. MarkerGone is when the owner was first seen running without that file.
	hasMarker  bool
	markerGone time.Time
	// launcher is the parent that the owner had when it was first seen.
	owner, launcher proc.Identity
	// orphanSince is zero unless the owner is an orphan.
	orphanSince time.Time
	// newOrphan is set in the one scan in which an orphan has first lived on for long enough to be logged.
	newOrphan bool
}

type work struct {
	state model.State
	doing string
}

// since is when a session entered a state that it is in now.
func (a alive) since(state model.State, now time.Time) time.Time {
	if a.work.state == state {
		return a.stateSince
	}
	return now
}

// next is the session as a new scan has it.
func (a alive) next(row *Row, w *world.World) alive {
	// Just after a sweep that took the last watcher, an owner with no marker is most likely on its way out.
	afterSweep := w.Watch != nil && w.Watch.Gap.Killed && w.Time.Sub(w.Watch.Gap.Since) < ledger.ExitTime
	hadMarker := a.hasMarker || a.at.IsZero() && afterSweep && row.SessionID != ""

	next := alive{at: w.Time, stateSince: a.since(row.State, w.Time), work: work{row.State, row.Doing}, earlierWork: a.earlierWork, hasMarker: row.Filed()}
	next.owner, next.launcher = a.owner, a.launcher
	if len(row.Owners) > 0 && row.Owners[0] != a.owner {
		next.owner, next.launcher = row.Owners[0], proc.Identity{}
		if parent := w.Parent(w.Find(next.owner)); parent != nil {
			next.launcher = parent.Identity
		}
	}
	if row.Has(model.Orphan) {
		next.orphanSince = cmp.Or(a.orphanSince, w.Time)
		next.newOrphan = next.isLastingOrphan() && !a.isLastingOrphan()
	}
	if a.work.state != row.State {
		next.earlierWork = a.work
	}
	switch {
	case next.hasMarker:
	case hadMarker:
		next.markerGone = w.Time
	default:
		next.markerGone = a.markerGone
	}
	// On its way out, an agent's files no longer say what it was doing.
	if next.isExiting(w.Time) {
		next.work = a.work
	}
	return next
}

// isLastingOrphan leaves out an agent whose terminal was closed, which has no launcher for the moment that it takes to exit.
func (a alive) isLastingOrphan() bool {
	return !a.orphanSince.IsZero() && a.at.Sub(a.orphanSince) >= orphanPatience
}

func (a alive) isExiting(now time.Time) bool {
	return !a.markerGone.IsZero() && now.Sub(a.markerGone) < ledger.ExitTime
}

// workBefore is what a session was doing before it ended. An agent that gets TERM can close its turn as it goes.
func (a alive) workBefore(end time.Time) (model.State, string) {
	busy := a.work.state == model.Working || a.work.state == model.Waiting
	if !busy && a.earlierWork.state != "" && end.Sub(a.stateSince) < model.Together {
		return a.earlierWork.state, a.earlierWork.doing
	}
	return a.work.state, a.work.doing
}
