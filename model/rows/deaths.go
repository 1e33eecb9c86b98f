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
	if record.Agent == "" || row.hadLaterOwner(record) {
		record = ledger.Record{Conversation: row.Conversation, Pinned: record.Pinned}
	}
	row.Ending = new(d.endingOf(row, record))
	row.State, row.Cause = record.Fate(*row.Ending)
	row.Since, row.Doing, row.Dismissed = row.Ending.Time, row.Ending.Doing, !record.Cleared.IsZero()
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
	if e.Cause != ledger.CutShort {
		e.Cause = d.signsOf(row, record, work).Cause(record.Headless)
	}
	e.Survivors = row.Leftovers()

	at, exit := d.exitOf(record.Owners)
	e.Exit = cmp.Or(exit, e.Exit)
	last, seen := d.before.lastAlive[row.ID]
	if last.isExiting(at) && last.markerGone.Before(at) {
		at = last.markerGone
	}
	state, doing := last.workBefore(at)
	e.State, e.Doing = cmp.Or(e.State, state, work.State), cmp.Or(e.Doing, doing, work.Doing)
	switch {
	case seen && (e.Time.IsZero() || at.Before(e.Time.Time)):
		e.Time, e.After = model.At(at), model.Moment{}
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
	// An owner can have come back unseen to a conversation that it had left.
	signs.OwnerLivedOn = record.Switched && !signs.MarkerLeft || sameBoot && d.AnyRunning(record.Owners...)
	return signs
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
