package scan

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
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
	for _, row := range []model.Session{{State: model.Working, Doing: "make"}, {State: model.Idle}, {State: model.Idle}} {
		life.signs[row.ID] = life.saw(&row, now)
	}
	for later, want := range map[time.Duration]string{100 * time.Millisecond: "working make", time.Minute: "idle "} {
		if state, doing := life.signs[""].before(now.Add(later)); string(state)+" "+doing != want {
			t.Errorf("ending %v after it fell idle, it was %s %s", later, state, doing)
		}
	}
}

func TestASessionThatNamedItselfAndDiedIsNoSurvivor(t *testing.T) {
	at := func(second int64, kind model.EventKind, id string, pid int) model.Event {
		return model.Event{Time: model.At(time.Unix(second, 0)), Kind: kind, Sessions: []model.Subject{{ID: id, Agent: "copilot", PIDs: []int{pid}}}}
	}
	death := at(9, model.EventDown, "copilot:named", 7)
	events := []model.Event{at(1, model.EventStart, "copilot:pid-7", 7), at(2, model.EventStart, "copilot:named", 7), at(3, model.EventStart, "copilot:pid-8", 8), death}
	if live := survivors(events, death); len(live) != 1 || live[0].ID != "copilot:pid-8" {
		t.Errorf("%+v", live)
	}
}
