package alert

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
)

var midnight = time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)

func row(name string, status model.Status, state model.State, since time.Duration) model.Session {
	return model.Session{ID: name, Name: name, Status: status, State: state, Since: model.At(midnight.Add(since))}
}

// told feeds an alerter a snapshot of some time after midnight, and returns what its route then gets.
func told(t *testing.T, store *history.Store) func(time.Duration, model.Snapshot) []string {
	var sent []string
	route := Route{id: "test", send: func(_ context.Context, e model.Event) error {
		sent = append(sent, e.Message)
		return nil
	}}
	a := New(store, config.Alerts{DownAfter: config.Duration{Duration: config.DefaultDownAfter}}, []Route{route}, func(string) {})
	return func(at time.Duration, snapshot model.Snapshot) []string {
		sent, snapshot.Time = nil, model.At(midnight.Add(at))
		a.Observe(snapshot, nil)
		if err := a.drain(t.Context(), route); err != nil {
			t.Fatal(err)
		}
		return sent
	}
}

func TestTenMinutesDownIsOneNoticeAndOneAllClear(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(blocked, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	a, b, back := row("a", model.Stale, model.Down, 0), row("b", model.Stale, model.Down, 300*time.Millisecond), row("a", model.Live, model.Idle, 0)
	for name, dir := range map[string]string{"on disk": t.TempDir(), "with no disk": blocked} {
		observe := told(t, history.Open(dir))
		for _, step := range []struct {
			at   time.Duration
			rows []model.Session
			want []string
		}{
			{10*time.Minute - time.Second, []model.Session{a, b}, nil},
			{10 * time.Minute, []model.Session{a, b}, []string{"2 sessions have been down for 10m: a, b"}},
			{time.Hour, []model.Session{a, b}, nil},
			{2 * time.Hour, []model.Session{back, b}, nil},
			{3 * time.Hour, []model.Session{back}, []string{"all clear: a live again; 1 session no longer down (dismissed, reaped or since ended)"}},
			{4 * time.Hour, []model.Session{back}, nil},
		} {
			if got := observe(step.at, model.Snapshot{Sessions: step.rows}); !slices.Equal(got, step.want) {
				t.Errorf("%s, after %v: %q, want %q", name, step.at, got, step.want)
			}
		}
	}
}

func TestASilentHostGivesNoAllClear(t *testing.T) {
	store, down := history.Open(t.TempDir()), row("a", model.Stale, model.Down, 0)
	down.Via = "far"
	if got := told(t, store)(time.Hour, model.Snapshot{Sessions: []model.Session{down}}); len(got) != 1 {
		t.Fatalf("%q", got)
	}
	// A watcher that has just restarted has none of that host's rows.
	connecting := model.Snapshot{Peers: []model.Peer{{Via: "far", Since: model.At(midnight.Add(2 * time.Hour))}}}
	if got := told(t, store)(2*time.Hour, connecting); len(got) > 0 {
		t.Errorf("%q", got)
	}
}

func TestAMessageStaysTextOnTheDesktop(t *testing.T) {
	event := model.Event{Message: `<a href="x">" & do shell script "y" it's`}
	if argv := desktopArgv("linux", event); argv[len(argv)-1] != `&lt;a href="x"&gt;" &amp; do shell script "y" it's` {
		t.Errorf("%q", argv)
	}
	if argv := desktopArgv("darwin", event); argv[len(argv)-1] != event.Message || strings.Contains(strings.Join(argv[:len(argv)-1], ""), "do shell") {
		t.Errorf("%q", argv)
	}
}

func TestAWatcherWithOtherFlagsClosesNothing(t *testing.T) {
	store := history.Open(t.TempDir())
	eager := New(store, config.Alerts{WaitingAfter: config.Duration{Duration: time.Second}}, nil, func(string) {})
	plain := New(store, config.Alerts{}, nil, func(string) {})
	here := model.Snapshot{Time: model.At(midnight.Add(time.Hour)), Sessions: []model.Session{row("a", model.Live, model.Waiting, 0)}}
	wider := here
	wider.Peers = []model.Peer{{Via: "far", Since: model.At(midnight)}}
	for range 3 {
		eager.Observe(wider, nil)
		plain.Observe(here, nil)
	}
	if queue := plain.read().Queue; len(queue) != 2 {
		t.Errorf("want one alert for the wait and one for the host: %+v", queue)
	}
}

func TestARejectedAlertDoesNotHoldUpTheNext(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader([]int{http.StatusBadRequest, http.StatusOK}[min(calls.Add(1)-1, 1)])
	}))
	defer server.Close()
	routes, _ := Routes(config.Alerts{Webhooks: []string{server.URL}}, &Desktop{})
	a := New(history.Open(t.TempDir()), config.Alerts{}, routes, func(string) {})
	a.Observe(model.Snapshot{}, []model.Event{{Kind: model.EventMassDeath, Key: "one"}, {Kind: model.EventMassDeath, Key: "two"}})
	if err := a.drain(t.Context(), routes[0]); err != nil || calls.Load() != 2 {
		t.Errorf("%d calls: %v", calls.Load(), err)
	}
}
