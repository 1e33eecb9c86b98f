package rows

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/proc"
)

// describeDead is where a row becomes down or ended: it works out the ending, and asks the ledger's Fate what that means.
func (d describer) describeDead(row *Row, record ledger.Record) {
	if record.Agent == "" || !row.laterOwner(record).IsZero() {
		record = ledger.Record{Conversation: row.Conversation, Pinned: record.Pinned}
	}
	row.Ending = new(d.endingOf(row, record))
	row.State, row.Cause = record.Fate(*row.Ending)
	row.Since, row.Doing, row.Dismissed = row.Ending.Time, row.Ending.Doing, !record.Cleared.IsZero()
	row.LastPrompt = cmp.Or(row.LastPrompt, row.Ending.LastPrompt)
	if row.Dismissed {
		row.State = model.Ended
	}
	switch {
	case len(row.Claims) > 0 || len(record.Owners) == 0:
	case row.Ending.Cause == ledger.OwnerLivedOn:
		row.Reason = fmt.Sprintf("pid %d has let go of it", record.Owners[0].PID)
	default:
		row.Reason = fmt.Sprintf("pid %d is not running", record.Owners[0].PID)
	}
}

// endingOf works out how a conversation lost its owner, adding to what any other watcher has noted.
func (d describer) endingOf(row *Row, record ledger.Record) (e ledger.Ending) {
	if record.Ending != nil {
		e = *record.Ending
	}
	if e.Logged {
		return e
	}
	work := row.Activity
	if record.Boot == d.Machine.Boot && len(record.Owners) == 1 {
		work = work.Of(d.Machine.StartOf(record.Owners[0]))
	}
	at, exit := d.exitOf(record.Owners)
	e.Exit, e.Survivors, e.LastPrompt = cmp.Or(exit, e.Exit), row.Leftovers(), cmp.Or(row.LastPrompt, e.LastPrompt)
	if e.Cause != ledger.CutShort {
		signs := d.signsOf(row, record, work)
		signs.Quit = d.quit(row, e)
		e.Cause = signs.Cause(record.Headless)
	}

	last, seen := d.before.lastAlive[row.ID]
	if last.isExiting(at) && last.markerGone.Before(at) {
		at = last.markerGone
	}
	state, doing := last.workBefore(at)
	e.State, e.Doing = cmp.Or(e.State, state, work.State), cmp.Or(e.Doing, doing, work.Doing)
	switch {
	case seen && (e.Time.IsZero() || at.Before(e.Time.Time)):
		e.Time, e.After = model.At(at), d.pauseBefore(last, record.Owners)
	case e.Time.IsZero():
		d.dateUnseen(&e, row.lastWrite(), record)
	}
	return e
}

func (d describer) signsOf(row *Row, record ledger.Record, work locks.Activity) ledger.Signs {
	sameBoot, noted := record.Boot == d.Machine.Boot, cmp.Or(record.Ending, &ledger.Ending{}).Cause
	signs := ledger.Signs{
		OpenTurn:   work.OpenTurn,
		MarkerLeft: noted == ledger.MarkerLeft || slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return isMarkerOf(c, record) }),
		Rebooted:   noted == ledger.Rebooted || record.Ending == nil && len(record.Owners) > 0 && !sameBoot,
	}
	signs.NoConversation = work.NoConversation || record.NoConversation && work.LastPrompt == "" && !work.OpenTurn
	// An owner can have come back unseen to a conversation that it had left.
	signs.OwnerLivedOn = record.Switched && !signs.MarkerLeft || sameBoot && d.AnyRunning(record.Owners...)
	return signs
}

// quit reports that the owner's own exit status shows a clean exit, which outranks every other sign. An agent can
// also exit with 0 when its terminal is lost, so the status says nothing if the owner's launcher has gone too.
func (d describer) quit(row *Row, e ledger.Ending) bool {
	launcher := d.before.lastAlive[row.ID].launcher
	if launcher.IsZero() {
		return e.Cause == ledger.Quit
	}
	return e.Exit != nil && *e.Exit == proc.Exit{} && d.Agents.Named(row.Agent).Traits().ExitTellsTerm && d.AnyRunning(launcher)
}

// pauseBefore is the start of the watcher's pause, if the session may have ended at any time in that pause.
func (d describer) pauseBefore(last alive, owners []proc.Identity) model.Moment {
	if d.Watch == nil || !last.at.Before(d.Watch.Pause.To) {
		return model.Moment{}
	}
	for _, owner := range owners {
		if death, seen := d.ExitOf(owner); seen && death.Time.Before(d.Watch.Pause.From) {
			return model.Moment{}
		}
	}
	return model.At(d.Watch.Pause.From)
}

// isMarkerOf reports a file that a clean exit of the record's owner would have removed.
func isMarkerOf(c locks.Claim, record ledger.Record) bool {
	return c.IsFile() && !c.Lingers && c.Role == "" && (len(record.Owners) == 0 || c.PID == 0 || record.HadPID(c.PID))
}

// exitOf is when and how the last of some owners was seen to exit. If none was, the time is that of the scan.
func (d describer) exitOf(owners []proc.Identity) (at time.Time, exit *proc.Exit) {
	for _, owner := range owners {
		if death, seen := d.ExitOf(owner); seen && death.Time.After(at) {
			at, exit = death.Time, cmp.Or(death.Exit, exit)
		}
	}
	return cmp.Or(at, d.Time), exit
}

// dateUnseen bounds the time of an ending that this agentwall did not see.
func (d describer) dateUnseen(e *ledger.Ending, lastWrite time.Time, record ledger.Record) {
	if len(record.Owners) == 0 || d.Watch == nil {
		e.Time = model.At(latest(lastWrite, record.Seen.Time))
		// A stop that never reported its end may have left the owner running, for any length of time.
		if lease := record.StopLease; !lease.IsZero() && d.Time.After(lease.Time) {
			e.Time = model.At(latest(e.Time.Time, lease.Time))
		}
		return
	}
	e.Time, e.After = model.At(d.Time), record.Seen
	if gap := d.Watch.Gap; gap.Since.After(record.Seen.Time) {
		outlivedWatcher := lastWrite.After(gap.Since.Add(2 * ledger.ExitTime))
		e.After, e.WithWatcher = model.At(gap.Since), gap.Killed && !gap.Covered && !outlivedWatcher
	}
	if record.Boot != d.Machine.Boot && d.Machine.BootTime.After(e.After.Time) {
		e.Time = model.At(d.Machine.BootTime)
	}
}
