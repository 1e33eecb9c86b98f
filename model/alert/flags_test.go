package alert

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
)

func wallWith(flag model.Flag, cause string) model.Snapshot {
	api := row("api", model.Live, model.Idle, 0)
	if flag != "" {
		api.Flags, api.Cause = []model.Flag{flag}, cause
	}
	return model.Snapshot{Sessions: []model.Session{api}}
}

func TestEachEpisodeOfAFlagIsOneAlert(t *testing.T) {
	type moment struct {
		second          int
		flagged, alerts bool
	}
	for flag, story := range map[model.Flag][]moment{
		// The snapshot of second 3 comes late, from another watcher.
		model.TurnFailed: {{0, true, true}, {2, true, false}, {4, false, false}, {3, true, false}, {6, true, true}},
		model.Limited:    {{0, true, true}, {7200, true, false}, {7300, false, false}, {7400, false, false}, {7500, true, true}},
		model.Orphan:     {{0, true, false}, {1, false, false}, {9, true, false}, {11, true, true}, {13, true, false}},
		model.Runaway:    {{0, true, true}, {2, false, false}, {4, true, false}, {6, false, false}, {90, true, true}},
		model.Stalled:    {{0, true, false}, {9, false, false}, {40, true, false}, {70, true, true}, {72, false, false}, {80, true, false}},
		model.Finished:   {{0, true, false}, {600, true, false}},
	} {
		dir := t.TempDir()
		for _, m := range story {
			wall := wallWith("", "")
			if m.flagged {
				wall = wallWith(flag, "why")
			}
			// Each snapshot goes to a new watcher.
			sent := told(t, history.Open(dir))(time.Duration(m.second)*time.Second, wall)
			if len(sent) > 1 || (len(sent) == 1) != m.alerts {
				t.Errorf("%s at second %d: sent %q", flag, m.second, sent)
			}
		}
	}
}

func TestAnEpisodeOutlastsItsHostsSilence(t *testing.T) {
	observe, far := told(t, history.Open(t.TempDir())), wallWith(model.TurnFailed, "not logged in")
	far.Sessions[0].Via, far.Peers = "far", []model.Peer{{Via: "far", Reachable: true}}
	sent := slices.Concat(observe(0, far), observe(time.Minute, model.Snapshot{}), observe(time.Hour, far))
	if !slices.Equal(sent, []string{"api ended its turn in an error: not logged in"}) {
		t.Errorf("sent %q", sent)
	}
}

func TestTheConfigChoosesTheFlags(t *testing.T) {
	for text, want := range map[string][]model.AlertKind{
		"":                     {model.AlertFailed},
		"flags = []":           nil,
		`flags = ["finished"]`: {model.AlertFinished},
	} {
		settings, err := config.Parse("[alerts]\n"+text, "/home/dev")
		if err != nil {
			t.Fatal(err)
		}
		wall := wallWith(model.TurnFailed, "")
		wall.Sessions[0].Raise(model.Finished)
		var got []model.AlertKind
		for _, event := range (&rules{state: (&state{}).withMaps(), snapshot: wall, settings: settings.Alerts}).apply(nil) {
			got = append(got, event.Alert)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q raised %v, want %v", text, got, want)
		}
	}
	if _, err := config.Parse("[alerts]\nflags = ['pinned']", "/home/dev"); err == nil || !strings.Contains(err.Error(), "alerts.flags") {
		t.Errorf("a flag that raises no alert gave %v", err)
	}
}

func TestAnAgentsOwnWordsInACauseStayOnTheMachine(t *testing.T) {
	wall := wallWith(model.TurnFailed, "an error: the merger plan is too long")
	event := (&rules{state: (&state{}).withMaps(), snapshot: wall}).apply(nil)[0]
	var sent model.Event
	_ = outward(false, func(_ context.Context, e model.Event) error { sent = e; return nil })(t.Context(), event)
	if !strings.Contains(event.Message, "merger") || strings.Contains(sent.Message+sent.Sessions[0].Cause, "merger") {
		t.Errorf("raised %q, and sent %+v", event.Message, sent)
	}
}

func TestAFinishedTurnIsNotTheCauseOfAnOrphan(t *testing.T) {
	wall := wallWith(model.Finished, "its turn has ended")
	wall.Sessions[0].Raise(model.Orphan)
	r := rules{snapshot: wall}
	if cause := r.flagAlert(model.Orphan, wall.Sessions[0], "").Sessions[0].Cause; cause != "" {
		t.Errorf("the cause is %q", cause)
	}
}
