package ledger_test

import (
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/proc"
)

func TestAStopThatNeverEndedExplainsOnlyWhatItCouldHaveCaused(t *testing.T) {
	stopping := func(m *machine) session {
		a := m.start("a")
		m.write(ledger.StopBegan{Session: a.Session, Owner: a.owner.Identity})
		return a
	}
	scenarios(t, map[string]func(*machine){
		"an exit within its lease": func(m *machine) {
			a := stopping(m)
			m.see(a)
			m.end(a, ledger.Ending{Cause: ledger.MarkerLeft})
			m.expectFate("a", model.Ended)
		},
		"not a crash": func(m *machine) {
			m.end(stopping(m), ledger.Ending{Exit: &proc.Exit{Signal: int(syscall.SIGSEGV)}})
			m.expectFate("a", model.Down)
		},
		"nor an exit after its lease": func(m *machine) {
			a := stopping(m)
			m.Advance(2 * ledger.StopLeaseTime)
			m.end(a, killed)
			m.expectFate("a", model.Down)
		},
		"an owner that outlives the lease is not being stopped": func(m *machine) {
			a := stopping(m)
			m.Advance(2 * ledger.StopLeaseTime)
			m.see(a)
			m.expect(m.record("a").Stopped == nil, "the stop is forgotten")
		},
		"a stop that ends explains an exit that is noted much later": func(m *machine) {
			a := m.spawn("a")
			m.write(ledger.StopBegan{Session: a.Session, Owner: a.owner.Identity})
			a.owner.Exit(0)
			m.write(ledger.StopEnded{Session: a.Session, Owner: a.owner.Identity})
			m.Advance(2 * ledger.StopLeaseTime)
			m.write(m.exited(a, killed))
			m.expectFate("a", model.Ended)
		},
		"a stop that ends late leaves a new owner's record alone": func(m *machine) {
			a := stopping(m)
			a.owner.Exit(0)
			m.start("a")
			m.expect(!m.write(ledger.StopBegan{Session: a.Session, Owner: a.owner.Identity}), "nothing is written")
		},
	})
}
