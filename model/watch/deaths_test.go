package watch

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc/proctest"
)

func TestOnlyAnOwnersOwnOpenTurnIsASignOfDeath(t *testing.T) {
	t.Parallel()
	for age, want := range map[time.Duration]model.State{time.Hour: model.Ended, 0: model.Down} {
		h := proctest.NewHome(t)
		session, engine := h.Claude(proctest.Claude{}), engineOf(h)
		h.Write(proctest.Transcript(".claude", h.Path("proj"), session.ID),
			fmt.Sprintf(`{"type":"call-started","timestamp":%q,"toolUseId":"1","name":"Bash","input":{"command":"make"}}`+"\n", time.Now().Add(-age).Format(time.RFC3339Nano)))
		if err := engine.Record(engine.Look(scan.Query{})); err != nil {
			t.Fatal(err)
		}
		session.Signal(syscall.SIGUSR2)
		session.Wait()
		if row := find(engineOf(h).Look(scan.Query{}).AllRows(), session.RowID); row.State != want || (row.Doing == "make") != (want == model.Down) {
			t.Errorf("with a call from %v ago it is %s, and was on %q", age, row.State, row.Doing)
		}
	}
}

// look is what `ls` does.
func look(t *testing.T, h *proctest.Home) []rows.Row {
	t.Helper()
	engine := engineOf(h)
	engine.CatchUp()
	view := engine.Look(scan.Query{})
	proctest.Must(t, engine.Record(view))
	return view.AllRows()
}

func TestSessionsThatOutlivedAKilledWatcherDidNotGoWithIt(t *testing.T) {
	t.Parallel()
	for looked, want := range map[bool]model.State{true: model.Ended, false: model.Down} {
		h := proctest.NewHome(t)
		sessions := []proctest.Session{h.Claude(proctest.Claude{}), h.Claude(proctest.Claude{})}
		look(t, h)
		proctest.Must(t, history.Amend(storeOf(h), "sessions.json", func(stored *map[string]*ledger.Record) []model.Event {
			for _, record := range *stored {
				record.Seen = model.At(time.Now().Add(-time.Hour))
				h.Age(proctest.Transcript(record.Root, record.Cwd, record.SessionID), time.Hour)
			}
			return nil
		}))
		if h.Age(h.Write(".local/state/agentwall/watchers/dashboard-killed", ""), time.Minute); looked {
			look(t, h)
		}
		for _, s := range sessions {
			s.Signal(syscall.SIGUSR2)
			s.Wait()
		}
		if row := find(look(t, h), sessions[0].RowID); row.State != want {
			t.Errorf("seen alive since: %v; it is %s: %s", looked, row.State, row.Cause)
		}
	}
}

func TestAnOwnerThatWentBackToAConversationUnseenDiesInIt(t *testing.T) {
	t.Parallel()
	h := proctest.NewHome(t)
	session := h.Claude(proctest.Claude{})
	marker, first := ".claude/sessions/"+session.Number()+".json", h.Read(".claude/sessions/"+session.Number()+".json")
	look(t, h)
	session.Signal(syscall.SIGUSR1)
	proctest.Eventually(t, "it has another conversation", func() bool { return h.Read(marker) != first && strings.HasSuffix(h.Read(marker), "}") })
	look(t, h)
	h.Write(marker, first)
	session.Kill()
	if row := find(look(t, h), session.RowID); row.State != model.Down {
		t.Errorf("it is %s: %s", row.State, row.Cause)
	}
}
