package watch_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// contained starts Claude Code as pid 2 of a container whose namespace always has the same number.
func (s *simulation) contained() (first, owner *fakekernel.Process) {
	maker := s.shell.Spawn(fakekernel.Spec{Exe: "/usr/bin/bwrap"})
	first = maker.Spawn(fakekernel.Spec{Namespace: 4026532954, Service: "docker-0123456789abcdef.scope"})
	return first, first.Spawn(fakekernel.Spec{Exe: "/usr/bin/claude"})
}

func (s *simulation) writeContainedMarker(owner *fakekernel.Process) (rowID string) {
	id := proctest.UUID()
	s.write(".claude/sessions/2.json", os.O_TRUNC,
		fmt.Sprintf(`{"pid":2,"sessionId":%q,"procStart":"%d","pidDomain":"linux:other:pid:[4026532954]","status":"busy"}`, id, owner.Start))
	return "claude:" + id
}

func (s *simulation) expectRow(id string, status model.Status, state model.State) rows.Row {
	s.t.Helper()
	_, result := s.list()
	for _, row := range result.AllRows() {
		if row.ID == id && row.Status == status && row.State == state {
			return row
		}
	}
	s.t.Fatalf("%s is not %s and %s: %+v", id, status, state, result.AllRows())
	return rows.Row{}
}

func TestASecondContainerWithTheSameNumbersIsNotTheFirst(t *testing.T) {
	for _, seen := range []bool{true, false} {
		s := newSimulation(t, t.TempDir())
		first, owner := s.contained()
		id := s.writeContainedMarker(owner)
		status, state := model.Inconclusive, model.Unknown
		if seen {
			if row := s.expectRow(id, model.Live, model.Working); row.Owners[0] != owner.Identity || row.Container != "docker 0123456789ab" {
				t.Errorf("its owner is %v, in %q", row.Owners, row.Container)
			}
			status, state = model.Stale, model.Down
		}
		first.Die(syscall.SIGKILL)
		s.expectRow(id, status, state)

		_, successor := s.contained()
		s.Advance(time.Second)
		if row := s.expectRow(id, status, state); len(row.Processes) > 0 {
			t.Errorf("the first has the processes %+v", row.Processes)
		}
		if row := s.expectRow(s.writeContainedMarker(successor), model.Live, model.Working); row.Owners[0] != successor.Identity {
			t.Errorf("the second's owner is %v", row.Owners)
		}
	}
}
