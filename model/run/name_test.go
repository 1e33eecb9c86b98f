package run

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/scan"
	"agentwall/model/watch"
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
				name, err := runnerOf(state).takeName("x")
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
		name, err := runnerOf(state).takeName("x")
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

func TestANameIsTakenWhileAnyPartOfItsRunIsThere(t *testing.T) {
	t.Parallel()
	home, state := proctest.NewHome(t), filepath.Join(t.TempDir(), "state")
	r := runnerOf(state)
	dead := func(n int) proc.Identity { return proc.Identity{PID: proctest.DeadPID(n), Start: 1} }
	old := runName{path: agents.RunLockPath(state, "x"), token: "old"}
	for _, lock := range []agents.RunLock{{Identity: home.Bystander.Identity}, {Identity: dead(0), Run: home.Bystander.Identity}} {
		proctest.Must(t, old.publish(lock))
		if _, err := r.takeName("x"); err == nil {
			t.Fatalf("the name was taken from %+v", lock)
		}
	}
	r.releaseFor("x", dead(1))
	_, err := os.Stat(old.path)
	proctest.Must(t, err)

	// A run that is starting has the kernel lock, and no file yet.
	first, err := r.takeName("y")
	proctest.Must(t, err)
	defer first.release()
	_, err = r.takeName("y")
	if model.CodeOf(err) != model.CodeBusy {
		t.Errorf("got %v, want a refusal for a run that is starting", err)
	}
}

func TestMain(m *testing.M) { proctest.Main(m, nil) }

func runnerOf(state string) *Runner {
	return New(act.New(watch.New(proc.Native, scan.Scope{UID: os.Getuid()}, nil, state)))
}
