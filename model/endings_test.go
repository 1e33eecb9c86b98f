package model

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/proc"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestFate(t *testing.T) {
	one, two := []proc.Identity{{5, 1}}, []proc.Identity{{5, 1}, {6, 1}}
	headless := Record{Conversation: locks.Conversation{Headless: true}}
	for _, tc := range []struct {
		r     Record
		e     Ending
		state State
		cause string
	}{
		{Record{Owners: one, Stopped: one, Pinned: true}, Ending{Exit: &proc.Exit{Signal: 9}}, Ended, "stopped by"},
		{Record{Owners: two, Stopped: one}, Ending{Exit: &proc.Exit{Signal: 9}}, Down, "SIGKILL"},
		{Record{}, Ending{Moved: true, OpenTurn: true}, Ended, "lived on"},
		{headless, Ending{Exit: &proc.Exit{Code: 143}}, Down, "143"},
		{headless, Ending{ClaimLeft: true}, Down, "marker"},
		{headless, Ending{}, Ended, "finished"},
		{headless, Ending{OpenTurn: true, Exit: &proc.Exit{}}, Ended, "finished"},
		{headless, Ending{OpenTurn: true}, Down, "middle of a turn"},
		{Record{}, Ending{Company: 2}, Down, "2 other sessions"},
		{Record{}, Ending{Rebooted: true}, Down, "machine went down"},
		{Record{}, Ending{Rebooted: true, ClaimLeft: true, Company: 1}, Down, "machine went down"},
		{headless, Ending{Rebooted: true}, Ended, "finished"},
		{Record{Pinned: true}, Ending{}, Down, "pinned"},
		{Record{}, Ending{Exit: &proc.Exit{Code: 1}}, Ended, "code 1"},
		{Record{}, Ending{}, Ended, "no sign"},
	} {
		if state, cause := tc.r.Fate(tc.e); state != tc.state || !strings.Contains(cause, tc.cause) {
			t.Errorf("got %s, %q; want %s, %q", state, cause, tc.state, tc.cause)
		}
	}
}

func TestEndingsOfOneSecondAreOneEvent(t *testing.T) {
	l := Ledger{"running": {}}
	for id, ms := range map[string]int{"a": 0, "b": 900, "batch": 100, "cleared": 200, "stopped": 300, "unseen": 400, "later": 5000} {
		l[id] = &Record{Name: id, Ending: &Ending{Time: At(noon.Add(time.Duration(ms) * time.Millisecond))}}
	}
	l["batch"].Headless, l["cleared"].Ending.Moved, l["stopped"].Stopped, l["unseen"].Ending.After = true, true, []proc.Identity{{5, 1}}, At(noon)
	waves := l.Waves()
	if got := fmt.Sprint(waves); got != "[[a batch b] [later] [cleared] [stopped] [unseen]]" {
		t.Fatal(got)
	}
	var kinds []EventKind
	for _, wave := range waves {
		for _, e := range l.Log(wave) {
			if kinds = append(kinds, e.Kind); e.Kind == EventMassDeath && e.Message != "2 agents died in the same second: a, b" {
				t.Error(e.Message)
			}
		}
	}
	if got := fmt.Sprint(kinds, l.Waves()); got != "[end mass-death end end end end] []" {
		t.Error(got)
	}
}
