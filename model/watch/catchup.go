package watch

import (
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/model/scan"
	"agentwall/proc"
)

// CatchUp records the sessions that went when the last watcher was killed, as the next watcher would.
// It is for a command that looks only once. If there are any such sessions, it takes a second or two.
func (e *Engine) CatchUp() {
	gap := e.Store.Gap()
	if !gap.Killed || gap.Covered {
		return
	}
	if e.lostAny(gap.Since) {
		e.recordLost(gap)
	}
	// What runs now has outlived the watcher, and its end will be its own.
	if e.Kernel.Now().Sub(gap.Since) > 2*ledger.ExitTime && !e.lostAny(gap.Since) {
		e.Store.CloseGap()
	}
}

func (e *Engine) recordLost(gap history.Gap) {
	e.BeginWatching(gap)
	defer e.endWatching()
	for deadline := time.Now().Add(2 * model.Settle); time.Now().Before(deadline); time.Sleep(settlePoll) {
		if unsettled, err := e.record(e.Look(scan.Query{Depth: scan.Full})); err != nil || !unsettled {
			return
		}
	}
}

// lostAny reports a session that was live at a time, and whose owner has gone with no word in the history.
func (e *Engine) lostAny(at time.Time) bool {
	records, _ := e.Ledger.Read()
	isRunning := func(id proc.Identity) bool { return proc.IsRunning(e.Kernel, id) }
	for _, r := range records {
		if r.AwaitsLog() && r.Seen.Before(at) && (r.Boot != e.Kernel.Machine().Boot || !slices.ContainsFunc(r.Owners, isRunning)) {
			return true
		}
	}
	return false
}
