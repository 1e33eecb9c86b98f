package ledger

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestFate(t *testing.T) {
	one, two := []proc.Identity{{PID: 5, Start: 1}}, []proc.Identity{{PID: 5, Start: 1}, {PID: 6, Start: 1}}
	headless := Record{Conversation: locks.Conversation{Headless: true}}
	ending := func(headless bool, signs Signs) Ending { return Ending{Cause: signs.Cause(headless)} }
	for _, tc := range []struct {
		r     Record
		e     Ending
		state model.State
		cause string
	}{
		{Record{Owners: one, Stopped: one, Pinned: true}, Ending{Exit: &proc.Exit{Signal: 9}}, model.Ended, "stopped by"},
		{Record{Owners: two, Stopped: one}, Ending{Exit: &proc.Exit{Signal: 9}}, model.Down, "SIGKILL"},
		{Record{}, ending(false, Signs{OwnerLivedOn: true, OpenTurn: true}), model.Ended, "lived on"},
		{headless, Ending{Exit: &proc.Exit{Code: 143}}, model.Down, "143"},
		{headless, ending(true, Signs{MarkerLeft: true}), model.Down, "marker"},
		{headless, Ending{}, model.Ended, "finished"},
		{headless, Ending{Cause: OpenTurn, Exit: &proc.Exit{}}, model.Ended, "finished"},
		{headless, Ending{Cause: OpenTurn}, model.Down, "middle of a turn"},
		{Record{}, Ending{Together: 2}, model.Down, "2 other sessions"},
		{Record{}, ending(false, Signs{Rebooted: true}), model.Down, "machine went down"},
		{Record{}, Ending{Cause: Signs{Rebooted: true, MarkerLeft: true}.Cause(false), Together: 1}, model.Down, "machine went down"},
		{headless, ending(true, Signs{Rebooted: true}), model.Ended, "finished"},
		{Record{Pinned: true}, Ending{}, model.Down, "pinned"},
		{Record{}, Ending{Exit: &proc.Exit{Code: 1}}, model.Ended, "code 1"},
		{Record{}, Ending{}, model.Ended, "no sign"},
		{Record{Conversation: locks.Conversation{Root: "/proc/5/root/home/.claude"}}, Ending{}, model.Down, "its container"},
	} {
		if state, cause := tc.r.Fate(tc.e); state != tc.state || !strings.Contains(cause, tc.cause) {
			t.Errorf("got %s, %q; want %s, %q", state, cause, tc.state, tc.cause)
		}
	}
}

func TestEndingsOfOneSecondAreOneEvent(t *testing.T) {
	e := &edit{records: Records{"running": {}}}
	for id, ms := range map[string]int{"a": 0, "b": 900, "batch": 100, "cleared": 200, "stopped": 300, "unseen": 400, "later": 5000} {
		r := Record{Name: id, Ending: &Ending{Time: model.At(noon.Add(time.Duration(ms) * time.Millisecond))}}
		switch id {
		case "batch":
			r.Headless = true
		case "cleared":
			r.Ending.Cause = OwnerLivedOn
		case "stopped":
			r.Stopped = []proc.Identity{{PID: 5, Start: 1}}
		case "unseen":
			r.Ending.After = model.At(noon)
		}
		e.records[id] = r
	}
	groups := e.groupEndings()
	if got := fmt.Sprint(groups); got != "[[a batch b] [later] [cleared] [stopped] [unseen]]" {
		t.Fatal(got)
	}
	for _, group := range groups {
		e.logEndings(group)
	}
	var kinds []model.EventKind
	for _, event := range e.events {
		kinds = append(kinds, event.Kind)
		if event.Kind == model.EventMassDeath && event.Message != "2 agents died in the same second: a, b" {
			t.Error(event.Message)
		}
	}
	if got := fmt.Sprint(kinds, e.groupEndings()); got != "[end mass-death end end end end] []" {
		t.Error(got)
	}
}
