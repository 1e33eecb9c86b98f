package act

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func leaveStaleRun(t *testing.T, state string) {
	t.Helper()
	dead := proc.Identity{PID: proctest.DeadPID(1), Start: 1}
	old := runName{path: agents.RunLockPath(state, "x"), token: "dead"}
	if err := old.publish(agents.RunLock{Identity: dead, Run: dead, Guardian: dead}); err != nil {
		t.Fatal(err)
	}
}

// Each rival opens the lock for itself, so the kernel treats it as it does a process.
func TestOneOfTwentyTakesAStaleName(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	for round := range 100 {
		leaveStaleRun(t, state)
		start, won := make(chan struct{}), make(chan *runName, 20)
		var rivals sync.WaitGroup
		for range cap(won) {
			rivals.Go(func() {
				<-start
				name, err := New(nil, history.Open(state)).takeName("x")
				if _, refused := err.(*model.Refusal); refused { //nolint:errorlint // never wrapped
					return
				}
				if err == nil {
					won <- name
					err = name.publish(agents.RunLock{})
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		close(start)
		if rivals.Wait(); len(won) != 1 {
			t.Fatalf("round %d had %d winners", round, len(won))
		}
		(<-won).release()
	}
}

func TestARunReleasesOnlyItsOwnFile(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	for _, replaced := range []bool{false, true} {
		name, err := New(nil, history.Open(state)).takeName("x")
		if err == nil {
			err = name.publish(agents.RunLock{})
		}
		if err != nil {
			t.Fatal(err)
		}
		if replaced {
			leaveStaleRun(t, state)
		}
		name.release()
		if _, err := os.Stat(name.path); (err == nil) != replaced {
			t.Errorf("replaced by another: %v; after the release: %v", replaced, err)
		}
	}
}
