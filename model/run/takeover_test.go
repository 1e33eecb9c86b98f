package run

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestANameIsTakenOverOnlyFromARunThatIsGoneHere(t *testing.T) {
	here, living := proc.ThisMachine(), proctest.NewHome(t).Bystander.Identity
	dead := proc.Identity{PID: proctest.DeadPID(0), Start: 1}
	for name, tc := range map[string]struct {
		change func(*agents.RunLock)
		want   model.Code
	}{
		"a running one":            {func(*agents.RunLock) {}, model.CodeLive},
		"one that is being ended":  {func(lock *agents.RunLock) { lock.Run = dead }, model.CodeBusy},
		"a dead one":               {func(lock *agents.RunLock) { lock.Identity, lock.Run = dead, dead }, ""},
		"one of an earlier boot":   {func(lock *agents.RunLock) { lock.Boot = "earlier" }, ""},
		"one of another container": {func(lock *agents.RunLock) { lock.Namespace++ }, ""},
	} {
		state := filepath.Join(t.TempDir(), "state")
		lock := agents.RunLock{Identity: living, Run: living, Guardian: living, Token: "old", Boot: here.Boot, Namespace: here.Namespace}
		tc.change(&lock)
		content, err := json.Marshal(lock)
		proctest.Must(t, err)
		r, path := runnerOf(state), agents.RunLockPath(state, "x")
		unlock, err := r.Store.Lock("run-x", 0) // which makes the state folder
		proctest.Must(t, err)
		unlock()
		proctest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		proctest.Must(t, os.WriteFile(path, content, 0o600))

		taken, err := r.takeName("x")
		if (err == nil) != (tc.want == "") || err != nil && model.CodeOf(err) != tc.want {
			t.Errorf("%s: got %v, want the code %q", name, err, tc.want)
		}
		if err == nil {
			taken.unlock()
		}
		r.releaseFor("x", living)
		if proctest.Exists(path) {
			t.Errorf("%s: its guardian's file was not released", name)
		}
	}
}

func TestAStateFolderThatCannotBeLockedIsNotBlamedOnAnotherRun(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	proctest.Must(t, os.WriteFile(state, nil, 0o600))
	if _, err := runnerOf(state).takeName("x"); err == nil || model.CodeOf(err) == model.CodeBusy {
		t.Errorf("got %v, want the folder's own error", err)
	}
}

func TestAKilledGuardiansFileIsLeftToTheRunThatHasTakenItsName(t *testing.T) {
	t.Parallel()
	r, guardian := runnerOf(filepath.Join(t.TempDir(), "state")), proc.Identity{PID: proctest.DeadPID(0), Start: 1}
	successor, err := r.takeName("x")
	proctest.Must(t, err)
	defer successor.unlock()
	proctest.Must(t, (&runName{path: successor.path, token: "old"}).publish(agents.RunLock{Guardian: guardian}))
	if r.releaseFor("x", guardian); !proctest.Exists(successor.path) {
		t.Error("the file was removed without the name's lock")
	}
}
