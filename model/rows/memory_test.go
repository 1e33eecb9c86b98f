package rows

import (
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
)

func TestATurnThatClosedWithItsAgentIsWhatItWasDoing(t *testing.T) {
	var last alive
	w := &world.World{Time: time.Now()}
	for _, s := range []model.Session{{State: model.Working, Doing: "make"}, {State: model.Idle}, {State: model.Idle}} {
		last = last.next(&Row{Session: s}, w)
	}
	for later, want := range map[time.Duration]string{100 * time.Millisecond: "working make", time.Minute: "idle "} {
		if state, doing := last.workBefore(w.Time.Add(later)); string(state)+" "+doing != want {
			t.Errorf("ending %v after it fell idle, it was %s %s", later, state, doing)
		}
	}
}

func TestAChildTakesOverOnlyOnceItsParentHasGone(t *testing.T) {
	parent, child := proc.Identity{PID: 5, Start: 1}, proc.Identity{PID: 6, Start: 2}
	record := ledger.Record{Owners: []proc.Identity{parent}, Children: []proc.Identity{child}}
	withParent := &world.World{Processes: world.NewProcesses(map[int]*world.Process{5: {Process: proc.Process{Identity: parent}}}, nil)}
	if before, after := tookOver(withParent, record, child), tookOver(&world.World{}, record, child); before || !after {
		t.Errorf("while its parent ran: %v; after: %v", before, after)
	}
}
