package postmortem

import (
	"path/filepath"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

func TestASessionThatNamedItselfAndDiedIsNoSurvivor(t *testing.T) {
	at := func(second int64, kind model.EventKind, id string, pid int) model.Event {
		return model.Event{Time: model.At(time.Unix(second, 0)), Kind: kind, Sessions: []model.EventSession{{ID: id, Agent: "copilot", PIDs: []int{pid}}}}
	}
	death := at(9, model.EventDown, "copilot:named", 7)
	events := []model.Event{at(1, model.EventStart, "copilot:pid-7", 7), at(2, model.EventStart, "copilot:named", 7), at(3, model.EventStart, "copilot:pid-8", 8), death}
	if live := survivors(events, death); len(live) != 1 || live[0].ID != "copilot:pid-8" {
		t.Errorf("%+v", live)
	}
}

func TestAPostmortemOfASessionIsOfThatOne(t *testing.T) {
	t.Parallel()
	home, now := t.TempDir(), model.At(time.Now())
	engine := watch.New(fakekernel.New(), scan.NewScope(home, true), nil, filepath.Join(home, "state"))
	for _, id := range []string{"claude:aaaa", "claude:123d"} {
		proctest.Must(t, engine.Store.Append(model.Event{Time: now, Kind: model.EventDown, Sessions: []model.EventSession{{ID: id}}}))
	}
	for session, at := range map[string]time.Time{"aaaa": {}, "123d": now.AddDate(0, 0, -123)} {
		if report, err := Report(engine, session, at); err != nil || len(report.Died) != 1 || report.Died[0].ID != "claude:"+session {
			t.Errorf("%s: %+v, %v", session, report.Died, err)
		}
	}
}

func TestACallEndsWithItsSessionUnderAnyOfItsIDs(t *testing.T) {
	start, end := time.Unix(1, 0), model.At(time.Unix(5, 0))
	for _, e := range []model.Event{
		{Kind: model.EventDown, Sessions: []model.EventSession{{ID: "gemini:pid-7", Time: end}}},
		{Time: end, Action: model.Stop, Outcome: model.Done, Steps: []model.Step{{Verb: model.Ask}}, Sessions: []model.EventSession{{ID: "gemini:named"}}},
	} {
		if got, _ := endsIn([]model.Event{e}).firstAfter([]string{"gemini:pid-7", "gemini:named"}, start); got != end {
			t.Errorf("%+v gave %v", e, got)
		}
	}
}
