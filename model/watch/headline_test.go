package watch

import (
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/scan"
	"agentwall/proc/proctest"
)

func TestAMassDeathIsTheHeadlineUntilItsSessionsAreDismissed(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	sessions := []proctest.Session{h.Claude(proctest.Claude{Status: "busy"}), h.Claude(proctest.Claude{Status: "busy"})}
	w, engine := startWatcher(t, h, 100*time.Millisecond), engineOf(h)
	proctest.Eventually(t, "both are on record", func() bool { return len(engine.Look(scan.Query{}).Records) == 2 })
	for _, session := range sessions {
		session.Kill()
	}
	proctest.Eventually(t, "there is a headline", func() bool { return w.snapshot().Headline != nil })
	for i, session := range sessions {
		_, err := engine.Ledger.Write(ledger.Dismissed{Session: find(engine.Look(scan.Query{}).Rows, session.RowID).ForLedger()})
		proctest.Must(t, err)
		proctest.Eventually(t, "it is dismissed", func() bool {
			return findSession(w.snapshot().Sessions, session.RowID).State == model.Ended
		})
		if stays := w.snapshot().Headline != nil; stays != (i == 0) {
			t.Errorf("after %d of 2 dismissals the headline is %v", i+1, w.snapshot().Headline)
		}
	}
}
