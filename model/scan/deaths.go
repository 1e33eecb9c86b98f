package scan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

const (
	// exiting is how long an agent may take from removing its marker to exiting.
	exiting = 5 * time.Second
	// remembered is how long a sign of life or an exit is kept after it could have been logged.
	remembered = time.Minute
)

// sign is a conversation as it was last seen alive.
type sign struct {
	at, stateSince time.Time
	state          model.State
	doing          string
	// stateWas and doingWas held until stateSince.
	stateWas model.State
	doingWas string
	filed    bool
	// unfiled is when its owner was first seen running without the marker that it had.
	unfiled time.Time
}

// lifeline is what a scanner has seen of sessions living and ending.
type lifeline struct {
	signs map[string]sign
	exits map[proc.Identity]proc.Death
	// endings are those of the last scan's dead rows.
	endings map[string]model.Ending
	// watching is set for a scanner that runs on, and gap is the time before it started.
	watching bool
	began    time.Time
	gap      history.Gap
}

func newLifeline() lifeline {
	return lifeline{signs: map[string]sign{}, exits: map[proc.Identity]proc.Death{}, endings: map[string]model.Ending{}}
}

func (l *lifeline) since(id string, state model.State, now time.Time) time.Time {
	if before, ok := l.signs[id]; ok && before.state == state {
		return before.stateSince
	}
	return now
}

func (l *lifeline) saw(row *Row, now time.Time) sign {
	before, known := l.signs[row.ID]
	// Just after a sweep that took the last watcher, an owner with no marker is most likely on its way out.
	if !known && l.gap.Killed && now.Sub(l.gap.Since) < exiting && row.SessionID != "" {
		before.filed = true
	}
	s := sign{at: now, state: row.State, stateSince: l.since(row.ID, row.State, now), doing: row.Doing}
	if s.stateWas, s.doingWas = before.stateWas, before.doingWas; before.state != s.state {
		s.stateWas, s.doingWas = before.state, before.doing
	}
	s.filed = row.Filed()
	if !s.filed && before.filed {
		s.unfiled = now
	} else if !s.filed {
		s.unfiled = before.unfiled
	}
	// On its way out, an agent's files no longer say what it was doing.
	if s.leaving(now) {
		s.state, s.doing = before.state, before.doing
	}
	return s
}

// before is what it was doing before it ended at a time. An agent that gets TERM can close its turn as it goes.
func (s sign) before(end time.Time) (model.State, string) {
	if s.state != model.Working && s.state != model.Waiting && s.stateWas != "" && end.Sub(s.stateSince) < model.Together {
		return s.stateWas, s.doingWas
	}
	return s.state, s.doing
}

func (s sign) leaving(now time.Time) bool { return !s.unfiled.IsZero() && now.Sub(s.unfiled) < exiting }

func (l *lifeline) turn(alive map[string]sign, ledger model.Ledger, now time.Time) {
	for id, s := range l.signs {
		r := ledger[id]
		if _, ok := alive[id]; !ok && (now.Sub(s.at) < remembered || r != nil && r.Ending == nil) {
			alive[id] = s
		}
	}
	l.signs = alive
	for id, death := range l.exits {
		if now.Sub(death.Time) > remembered {
			delete(l.exits, id)
		}
	}
}

// ending works out how a conversation lost its owner, adding to what any other watcher has noted.
func (p *pass) ending(row *Row, record model.Record) model.Ending {
	var e model.Ending
	if record.Ending != nil {
		if e = *record.Ending; e.Logged {
			return e
		}
	}
	sameBoot := record.Boot == p.view.Machine.Boot
	e.Rebooted = e.Rebooted || record.Ending == nil && len(record.Owners) > 0 && !sameBoot
	e.ClaimLeft = e.ClaimLeft || slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return leftBy(c, record) })
	// An owner can have come back unseen to a conversation that it had left.
	e.Moved = record.Left && !e.ClaimLeft || sameBoot && slices.ContainsFunc(record.Owners, proc.Running)
	work := row.Activity
	if sameBoot && len(record.Owners) == 1 {
		work = work.Of(proc.ThisMachine().StartOf(record.Owners[0]))
	}
	e.OpenTurn, e.Survivors = work.OpenTurn, row.Leftovers()
	last, seen := p.life.signs[row.ID]

	at := p.now
	for _, owner := range record.Owners {
		if death, ok := p.life.exits[owner]; ok && (at.Equal(p.now) || death.Time.After(at)) {
			at, e.Exit = death.Time, cmp.Or(death.Exit, e.Exit)
		}
	}
	if last.leaving(at) && last.unfiled.Before(at) {
		at = last.unfiled
	}
	state, doing := last.before(at)
	e.State, e.Doing = cmp.Or(e.State, state, work.State), cmp.Or(e.Doing, doing, work.Doing)
	switch {
	case seen && (e.Time.IsZero() || at.Before(e.Time.Time)):
		e.Time, e.After = model.At(at), model.Moment{}
	case e.Time.IsZero():
		p.dateUnseen(&e, row, record)
	}
	return e
}

// leftBy reports a marker that a clean exit would have removed. An earlier owner's says nothing of this one.
func leftBy(c locks.Claim, record model.Record) bool {
	mine := len(record.Owners) == 0 || c.PID == 0 || slices.ContainsFunc(record.Owners, func(id proc.Identity) bool { return id.PID == c.PID })
	return c.IsFile() && !c.Lingers && c.Role == "" && mine
}

// dateUnseen bounds an ending that this scanner did not see.
func (p *pass) dateUnseen(e *model.Ending, row *Row, record model.Record) {
	written := lastWrite(row)
	if len(record.Owners) == 0 || !p.life.watching {
		e.Time = model.At(slices.MaxFunc([]time.Time{written, record.Seen.Time}, time.Time.Compare))
		return
	}
	gap := p.life.gap
	e.Time, e.After = model.At(p.now), record.Seen
	if gap.Since.After(record.Seen.Time) {
		e.After = model.At(gap.Since)
		// One that wrote well after the last heartbeat outlived the watcher.
		e.WithWatcher = gap.Killed && !gap.Covered && !written.After(gap.Since.Add(2*exiting))
	}
	if e.Rebooted && p.view.Machine.BootTime.After(e.After.Time) {
		e.Time = model.At(p.view.Machine.BootTime)
	}
}

func ownerGone(pid int, e model.Ending) string {
	if e.Moved {
		return fmt.Sprintf("pid %d has let go of it", pid)
	}
	return fmt.Sprintf("pid %d is not running", pid)
}
