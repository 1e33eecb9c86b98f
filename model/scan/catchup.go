package scan

import (
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

// CatchUp records the sessions that went when the last watcher was killed, as the next watcher would.
// It is for a command that looks only once. If there are any, it takes a second or two.
func (s *Scanner) CatchUp() {
	gap := s.store.Gap()
	if !gap.Killed || gap.Covered {
		return
	}
	if s.lostAny(gap.Since) {
		s.recordLost(gap)
	}
	// What runs now has outlived the watcher, and its end will be its own.
	if time.Since(gap.Since) > 2*exiting && !s.lostAny(gap.Since) {
		s.store.CloseGap()
	}
}

func (s *Scanner) recordLost(gap history.Gap) {
	s.setWatching(true, gap)
	defer s.setWatching(false, gap)
	for deadline := time.Now().Add(2 * model.Settle); time.Now().Before(deadline); time.Sleep(settlePoll) {
		s.Scan(Query{Depth: Full, Bare: true})
		if unsettled, _ := s.remember(); !unsettled { // the command reports a state folder in trouble
			return
		}
	}
}

// lostAny reports a session that was live at a time, and whose owner has gone with no word in the history.
func (s *Scanner) lostAny(at time.Time) bool {
	ledger, _ := s.store.Ledger()
	here := proc.ThisMachine()
	for _, r := range ledger {
		open := len(r.Owners) > 0 && !r.Foreign(here) && r.Seen.Before(at) && (r.Ending == nil || !r.Ending.Logged)
		if open && (r.Boot != here.Boot || !slices.ContainsFunc(r.Owners, proc.Running)) {
			return true
		}
	}
	return false
}
