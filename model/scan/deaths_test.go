package scan

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestOnlyAnOwnersOwnOpenTurnIsASignOfDeath(t *testing.T) {
	t.Parallel()
	for age, want := range map[time.Duration]model.State{time.Hour: model.Ended, 0: model.Down} {
		h := proctest.NewHome(t)
		session, scanner := h.Claude(proctest.Claude{}), scannerOf(h)
		h.Write(proctest.Transcript(".claude", h.Path("proj"), session.ID),
			fmt.Sprintf(`{"type":"call-started","timestamp":%q,"toolUseId":"1","name":"Bash","input":{"command":"make"}}`+"\n", time.Now().Add(-age).Format(time.RFC3339Nano)))
		scanner.Scan(Query{})
		if err := scanner.Remember(); err != nil {
			t.Fatal(err)
		}
		session.Signal(syscall.SIGUSR2)
		session.Wait()
		if row := find(scannerOf(h).Scan(Query{}).All(), session.RowID); row.State != want || (row.Doing == "make") != (want == model.Down) {
			t.Errorf("with a call from %v ago it is %s, and was on %q", age, row.State, row.Doing)
		}
	}
}

func TestATurnThatClosedWithItsAgentIsWhatItWasDoing(t *testing.T) {
	life, now := newLifeline(), time.Now()
	for _, row := range []Row{{Session: model.Session{State: model.Working, Doing: "make"}}, {Session: model.Session{State: model.Idle}}, {Session: model.Session{State: model.Idle}}} {
		life.signs[row.ID] = life.saw(&row, now)
	}
	for later, want := range map[time.Duration]string{100 * time.Millisecond: "working make", time.Minute: "idle "} {
		if state, doing := life.signs[""].before(now.Add(later)); string(state)+" "+doing != want {
			t.Errorf("ending %v after it fell idle, it was %s %s", later, state, doing)
		}
	}
}

// look is what `ls` does.
func look(t *testing.T, h *proctest.Home) []Row {
	t.Helper()
	scanner := scannerOf(h)
	scanner.CatchUp()
	view := scanner.Scan(Query{})
	proctest.Must(t, scanner.Remember())
	return view.All()
}

func TestSessionsThatOutlivedAKilledWatcherDidNotGoWithIt(t *testing.T) {
	t.Parallel()
	for looked, want := range map[bool]model.State{true: model.Ended, false: model.Down} {
		h := proctest.NewHome(t)
		sessions := []proctest.Session{h.Claude(proctest.Claude{}), h.Claude(proctest.Claude{})}
		look(t, h)
		proctest.Must(t, storeOf(h).Update(func(ledger model.Ledger) []model.Event {
			for _, record := range ledger {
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

func TestAChildIsAnHeirOnlyOnceItsParentHasGone(t *testing.T) {
	h := proctest.NewHome(t)
	parent, child := h.Start("sleep", "600"), h.Bystander.Identity
	record := &model.Record{Owners: []proc.Identity{parent.Identity}, Children: []proc.Identity{child}}
	before := isHeir(record, child, "")
	if parent.Kill(); before || !isHeir(record, child, "") {
		t.Errorf("while its parent ran: %v; after: %v", before, isHeir(record, child, ""))
	}
}
