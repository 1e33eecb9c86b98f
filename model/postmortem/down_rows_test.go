package postmortem

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentwall/locks/agents/agenttest"
	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

func TestADeathThatNobodyLoggedHasAPostmortem(t *testing.T) {
	t.Parallel()
	home, kernel := t.TempDir(), fakekernel.New()
	died := kernel.Now().Add(-time.Minute)
	stamp := `"timestamp":"` + died.Format(time.RFC3339) + `",`
	for path, line := range map[string]string{
		"sessions/4321.json":                           `{"pid":4321,"sessionId":"` + agenttest.SomeID + `","cwd":"/src","status":"busy"}`,
		"projects/-src/" + agenttest.SomeID + ".jsonl": `{"type":"call-started",` + stamp + `"toolUseId":"a","input":{"command":"make"}}`,
	} {
		proctest.Must(t, os.Chtimes(agenttest.Put(t, filepath.Join(home, ".claude", path), line), died, died))
	}
	engine := watch.New(kernel, scan.NewScope(home, true), builtin.All(), filepath.Join(home, "state"))
	report, err := Report(engine, "", time.Time{})
	if err != nil || !report.Unseen || len(report.Died) != 1 || len(report.Calls) != 1 || !report.Calls[0].Open {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestADeathInAnotherHomeHasNoPostmortemHere(t *testing.T) {
	t.Parallel()
	home, elsewhere, kernel := t.TempDir(), t.TempDir(), fakekernel.New()
	// A running agent makes its profile evidence for every home.
	kernel.Spawn(fakekernel.Spec{Exe: "/usr/bin/claude", Env: map[string]string{"HOME": elsewhere}})
	agenttest.Put(t, filepath.Join(elsewhere, ".claude/sessions/4321.json"), `{"pid":4321,"sessionId":"`+agenttest.SomeID+`","status":"busy"}`)
	for scope, want := range map[string]error{home: ErrNoDeath, elsewhere: nil} {
		engine := watch.New(kernel, scan.NewScope(scope, true), builtin.All(), filepath.Join(scope, "state"))
		if report, err := Report(engine, "", time.Time{}); !errors.Is(err, want) {
			t.Errorf("in %s: %+v, %v; want %v", scope, report, err, want)
		}
	}
}

func TestACallThatNeverRanIsListedButNotOpen(t *testing.T) {
	moment := time.Unix(10_000, 0)
	calls := rankCalls([]model.Call{
		{Text: "asked", Start: model.At(moment.Add(-time.Hour)), Outcome: "unanswered"},
		{Text: "running", Start: model.At(moment.Add(-2 * time.Hour)), Outcome: "ran"},
	}, moment, moment)
	if len(calls) != 2 || calls[0].Text != "running" || !calls[0].Open || calls[1].Open {
		t.Errorf("%+v", calls)
	}
}
