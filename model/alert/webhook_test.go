package alert

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
	"agentwall/proc/proctest"
	"agentwall/proc/tmux"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func webhookTo(t *testing.T, address string) []Route {
	routes, err := Routes(config.Alerts{Webhooks: []string{address}}, &Desktop{})
	proctest.Must(t, err)
	return routes
}

func TestAnAnswerSaysWhetherAndWhenToTryAgain(t *testing.T) {
	for _, c := range []struct {
		code       int
		retryAfter string
		refused    bool
		wait       time.Duration
	}{
		{301, "", true, 0}, {401, "", true, 0}, {404, "", true, 0}, {405, "", true, 0}, {410, "", true, 0},
		{302, "", false, 0}, {408, "", false, 0}, {429, "", false, 0}, {500, "", false, 0},
		{429, "12", false, 12 * time.Second}, {403, "1.5", false, 1500 * time.Millisecond}, {429, "1e30", false, longestWait},
		{503, midnight.Add(time.Minute).Format(http.TimeFormat), false, time.Minute},
		{429, "-3", false, 0}, {429, "NaN", false, 0}, {429, "soon", false, 0},
	} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", midnight.Format(http.TimeFormat))
			w.Header().Set("Retry-After", c.retryAfter)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.code)
		})
		err := webhookTo(t, address)[0].Send(t.Context(), model.Event{})
		if err == nil || isRefusal(err) != c.refused || waitAskedBy(err) != c.wait {
			t.Errorf("%+v: %v, refused %v, wait %v", c, err, isRefusal(err), waitAskedBy(err))
		}
	}
}

func TestNoWatcherSendsBeforeTheTimeThatWasAskedFor(t *testing.T) {
	var calls atomic.Int32
	times := make(chan time.Time, 8)
	routes := webhookTo(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if times <- time.Now(); calls.Add(1) == 1 {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	store := history.Open(t.TempDir())
	first, second := New(store, config.Alerts{}, routes, func(string) {}), New(store, config.Alerts{}, routes, func(string) {})
	first.Observe(model.Snapshot{}, []model.Event{{Kind: model.EventMassDeath, Key: "one"}})
	if err := first.drain(t.Context(), routes[0]); err == nil {
		t.Fatal("a 429 was taken for a delivery")
	}
	proctest.Eventually(t, "the alert is sent again", func() bool { return second.drain(t.Context(), routes[0]) == nil && calls.Load() == 2 })
	if asked, again := <-times, <-times; again.Sub(asked) < 1990*time.Millisecond {
		t.Errorf("it was sent again after %v", again.Sub(asked))
	}
}

func TestDiscordGetsTextThatCallsNobody(t *testing.T) {
	bodies := make(chan string, 1)
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		bodies <- string(text)
	})
	event := model.Event{Host: "h", Alert: model.AlertDown, Message: "@everyone *a* [b](c)"}
	proctest.Must(t, webhookTo(t, "discord+"+address)[0].Send(t.Context(), event))
	want := `{"content":"agentwall on h\\: down\n\\@everyone \\*a\\* \\[b\\](c)","flags":4,"allowed_mentions":{"parse":[]}}`
	if got := <-bodies; got != want {
		t.Error(got)
	}
	if n := utf8.RuneCountInString(discordMessageOf(model.Event{Message: strings.Repeat("*", 5000)}).Content); n > 2000 {
		t.Errorf("%d characters", n)
	}
	if _, form, _ := config.ParseURL("https://discord.com/api/webhooks/1/x"); form != config.Discord {
		t.Error(form)
	}
}

func TestALoginInTheAddressIsSentAndNeverShown(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, token, _ := r.BasicAuth(); user != "" || token != "tk_right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	as := func(token string) Route {
		return webhookTo(t, "ntfy+"+strings.Replace(address, "//", "//:"+token+"@", 1))[0]
	}
	proctest.Must(t, as("tk_right").Send(t.Context(), model.Event{}))
	wrong := as("tk_wrong")
	if err := wrong.Send(t.Context(), model.Event{}); !isRefusal(err) || strings.Contains(wrong.Name+err.Error(), "tk_") {
		t.Error(wrong.Name, err)
	}
}

func TestAnAlertSaysWhereADeadSessionWas(t *testing.T) {
	a := New(history.Open(t.TempDir()), config.Alerts{}, nil, func(string) {})
	live, dead := row("a", model.Live, model.Idle, 0), row("a", model.Stale, model.Down, 0)
	live.Project, live.Branch, live.Pane = "shop", "main", &tmux.Pane{Label: "work:1.0"}
	a.Observe(model.Snapshot{Time: model.At(midnight), Sessions: []model.Session{live}}, nil)
	a.Observe(model.Snapshot{Time: model.At(midnight.Add(time.Hour)), Sessions: []model.Session{dead}}, nil)
	if queue := a.read().Queue; len(queue) != 1 || !strings.HasSuffix(body(queue[0].Event), "\nshop on main, pane work:1.0") {
		t.Errorf("%+v", queue)
	}
}

func TestNotifySendKeepsBackslashes(t *testing.T) {
	if argv := desktopArgv("linux", model.Event{Message: `grep a\|b\n`}); argv[len(argv)-1] != `grep a\\|b\\n` {
		t.Errorf("%q", argv)
	}
}

func TestAHeartbeatFollowsARedirectAndKeepsItsAddressSecret(t *testing.T) {
	referers := make(chan string, 1)
	target := serve(t, func(_ http.ResponseWriter, r *http.Request) { referers <- r.Referer() })
	route, _ := Heartbeat(serve(t, http.RedirectHandler(target, http.StatusFound).ServeHTTP) + "/secret")
	proctest.Must(t, route.Send(t.Context(), model.Event{}))
	if referer := <-referers; referer != "" {
		t.Error(referer)
	}
}

func TestHeartbeatsKeepTheirPeriodUntilTheScansStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const refresh = 7 * time.Second
		start, snapshots := time.Now(), model.NewNudge()
		var beats []time.Duration
		slow := Route{send: func(context.Context, model.Event) error {
			beats = append(beats, time.Since(start))
			time.Sleep(3 * time.Second)
			return nil
		}}
		lastScan := func() (time.Time, string) {
			return start.Add(min(time.Since(start), 150*time.Second).Truncate(refresh)), ""
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		snapshots.Send()
		Pulse{Route: slow, Every: time.Minute, LastScan: lastScan, Refresh: refresh}.Run(ctx, snapshots)
		if !slices.Equal(beats, []time.Duration{0, time.Minute, 2 * time.Minute}) {
			t.Error(beats)
		}
	})
}
