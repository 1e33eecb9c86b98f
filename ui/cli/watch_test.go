package cli_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc/proctest"
	"agentwall/proc/units"
)

// hook is a webhook server on loopback.
type hook struct {
	*httptest.Server
	mu      sync.Mutex
	broken  bool
	refused int
	bodies  []string
	headers []http.Header
}

func newHook(t *testing.T) *hook {
	k := &hook{}
	k.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		k.with(func() {
			if k.broken {
				k.refused++
				w.WriteHeader(http.StatusBadGateway)
			} else {
				k.bodies, k.headers = append(k.bodies, string(body)), append(k.headers, r.Header)
			}
		})
	}))
	t.Cleanup(k.Close)
	return k
}

func (k *hook) with(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
}

// await waits for as many alerts as it is given kinds, and checks that they are just those.
func (k *hook) await(t *testing.T, want ...model.AlertKind) []model.Event {
	t.Helper()
	var alerts []model.Event
	proctest.Eventually(t, "the alerts have come", func() bool {
		k.with(func() { alerts = parseEvents(strings.Join(k.bodies, "\n")) })
		return len(alerts) >= len(want)
	})
	if !slices.EqualFunc(alerts, want, func(e model.Event, kind model.AlertKind) bool { return e.Alert == kind }) {
		t.Fatalf("want %v, got %+v", want, alerts)
	}
	return alerts
}

func parseEvents(lines string) []model.Event {
	var events []model.Event
	for line := range strings.Lines(lines) {
		if event := (model.Event{}); json.Unmarshal([]byte(line), &event) == nil {
			events = append(events, event)
		}
	}
	return events
}

func (h home) history(kinds ...model.EventKind) []model.Event {
	content, _ := os.ReadFile(h.Path(".local/state/agentwall/history.jsonl"))
	return slices.DeleteFunc(parseEvents(string(content)), func(e model.Event) bool { return !slices.Contains(kinds, e.Kind) })
}

func (h home) awaitHistory(n int, kinds ...model.EventKind) []model.Event {
	h.t.Helper()
	proctest.Eventually(h.t, units.Count(n, string(kinds[0])+" event"), func() bool {
		// Events are logged before the ledger is written, under a lock whose file goes with it.
		logged := len(h.history(kinds...)) >= n
		_, unlocked := os.Stat(h.Path(".local/state/agentwall/locks/write"))
		return logged && unlocked != nil
	})
	return h.history(kinds...)
}

// watch starts a watcher, and waits until it follows the sessions that run. Its output goes to a file of the home.
func (h home) watch(output string, args ...string) *proctest.Child {
	h.t.Helper()
	beat := newHook(h.t)
	cmd := h.command(append([]string{"watch", "--heartbeat", beat.URL}, args...)...)
	file, err := os.Create(h.Path(output))
	if err != nil {
		h.t.Fatal(err)
	}
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, file
	child := h.Launch(cmd)
	proctest.Eventually(h.t, "the watcher's first heartbeat", func() (beats bool) {
		beat.with(func() { beats = len(beat.bodies) > 0 })
		return beats
	})
	return child
}

var endings = []model.EventKind{model.EventEnd, model.EventDown, model.EventMassDeath}

func TestASweepIsOneEventWithItsCauseAndOneNotice(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	h, k := newHome(t), newHook(t)
	a, b := h.Claude(proctest.Claude{Name: "a", Tool: "sleep 600"}), h.Claude(proctest.Claude{Name: "b"})
	spared := h.Claude(proctest.Claude{Name: "spared"})
	sweep := "until [ -s go ]; do sleep .02; done; kill $CLAUDE_PID $(cat go)"
	h.Claude(proctest.Claude{Name: "sweeper", Tool: sweep})
	for _, output := range []string{"out", "out2"} {
		h.watch(output, "--webhook", k.URL, "--down-after", "1s")
	}
	h.run("doctor").prints(`^ok +watcher`)
	h.Write("proj/go", a.Number()+" "+b.Number())
	if alerts := k.await(t, model.AlertMassDeath, model.AlertDown); len(alerts[0].Sessions) != 3 || len(alerts[1].Sessions) != 3 {
		t.Errorf("%+v", alerts)
	}

	report := decode[model.Postmortem](h.run("postmortem", "--json").exits(0))
	if len(report.Died) != 3 || len(report.Survived) != 1 || report.Survived[0].ID != spared.RowID || report.Calls[0].Text != sweep || !report.Calls[0].Open {
		t.Errorf("%+v", report)
	}
	h.run("postmortem").prints(`3 sessions died`).prints(`exit code 143`).prints(`outlived by pid \d+ \w+, which still runs`).prints(`--since '[^']+ UTC'|--start '[^']+\+0000'`)
	h.run("resume", "--down", "--yes").exits(3).complains("one terminal")
	h.run("resume", "--down", "--detach", "--yes").exits(0)
	k.await(t, model.AlertMassDeath, model.AlertDown, model.AlertAllClear)
	if deaths := h.history(endings...); len(deaths) != 1 || len(h.history(model.EventStart)) != 7 {
		t.Errorf("with two watchers: %+v", h.history(append(endings, model.EventStart)...))
	}
	proctest.Eventually(t, "the watcher has printed it all", func() bool {
		return strings.Count(h.Read("out"), `"kind":"mass-death"`) == 1 && strings.Contains(h.Read("out"), `"alert":"all-clear"`)
	})
	h.run("log", "--since", "1h").prints(`\d\.\d{3} +mass-death +3 agents died in the same second`)
	h.run("log", "--since", "2999-01-01", "--json").exits(0).prints(`\A\z`)
	h.run("log", "--since", "yesterday").exits(2).complains("not a time")
}

func TestASweepThatTakesTheWatcherIsStillOneEvent(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		h := newHome(t)
		sessions := []proctest.Session{h.Claude(proctest.Claude{}), h.Claude(proctest.Claude{}), h.Claude(proctest.Claude{})}
		watcher := h.watch("out")
		h.awaitHistory(3, model.EventStart)
		// The watcher lives just long enough to see the first go.
		if signal == syscall.SIGTERM {
			sessions[0].Signal(syscall.SIGTERM)
			proctest.Eventually(t, "it has noted an ending", func() bool { return strings.Contains(h.Read(".local/state/agentwall/sessions.json"), `"ending"`) })
		}
		watcher.Signal(signal)
		watcher.Wait()
		for _, s := range sessions {
			s.Signal(syscall.SIGTERM)
			s.Wait()
		}
		h.run("doctor").prints(`^note +watcher`)
		h.watch("out")
		events := h.awaitHistory(1, endings...)
		if e := events[0]; len(events) != 1 || len(e.Sessions) != 3 || signal == syscall.SIGKILL && (e.After.IsZero() || !e.After.Before(e.Time.Time) || e.Sessions[0].Exit != nil) {
			t.Errorf("after %v: %+v", signal, events)
		}
		h.run("ls").prints(`(?s)down.*down.*down`)
	}
}

func TestOrdinaryEndsRaiseNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	start := func(name string, args ...string) proctest.Session {
		return h.Claude(proctest.Claude{Name: name, Args: args})
	}
	exits, stopped, cleared, one, two := start("exits"), start("stopped"), start("cleared"), start("one", "-p"), start("two", "-p")
	h.watch("out")
	h.awaitHistory(5, model.EventStart)
	cleared.Signal(syscall.SIGUSR1)
	for _, s := range []proctest.Session{exits, one, two} {
		s.Signal(syscall.SIGUSR2)
	}
	h.run("stop", stopped.ID, "--yes").exits(0)
	if events := h.awaitHistory(5, endings...); len(h.history(model.EventEnd)) != 5 {
		t.Errorf("%+v", events)
	}
	if rows := decode[model.Snapshot](h.run("ls", "--json")).Sessions; len(rows) != 1 || rows[0].Status != model.Live {
		t.Errorf("%+v", rows)
	}
}

func TestDownRowsLastUntilTheyAreDealtWith(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	h := newHome(t)
	termed, pinned := h.Claude(proctest.Claude{Name: "termed"}), h.Claude(proctest.Claude{Name: "pinned"})
	h.run("pin", pinned.ID).exits(0)
	h.run("dismiss", pinned.ID).exits(3).complains("is live")
	watcher := h.watch("out")
	h.awaitHistory(2, model.EventStart)
	termed.Signal(syscall.SIGTERM)
	h.awaitHistory(1, model.EventDown)
	pinned.Signal(syscall.SIGUSR2)
	h.awaitHistory(2, model.EventDown)
	watcher.Kill()

	// As after a restart of the machine.
	const ledger = ".local/state/agentwall/sessions.json"
	h.Write(ledger, strings.ReplaceAll(h.Read(ledger), `"boot":"`, `"boot":"earlier-`))
	h.run("ls").prints(`^termed .* down .*exit code 143`).prints(`^pinned .* down .*while pinned`)
	h.run("dismiss", termed.ID).exits(0)
	h.run("reap", pinned.ID, "--yes").exits(0)
	h.run("ls").prints("No agents")
	h.run("resume", termed.ID, "--dry-run").exits(0)
}

func TestAFailedDeliveryIsRetriedAcrossARestart(t *testing.T) {
	t.Parallel()
	h, k := newHome(t), newHook(t)
	k.broken = true
	first := h.Claude(proctest.Claude{Name: "$(touch pwned)", Status: "waiting"})
	h.Write(configFile, "[alerts]\nwebhooks = [\""+k.URL+"/"+secret+"\"]\nwaiting_after = \"1ms\"\ncommand = 'echo \"$AGENTWALL_ALERT $AGENTWALL_MESSAGE\" >>told'")
	watcher := h.watch("out")
	proctest.Eventually(t, "it has tried twice", func() (tried bool) {
		k.with(func() { tried = k.refused >= 2 })
		return tried && h.Read("proj/told") != ""
	})
	watcher.Kill()
	k.with(func() { k.broken = false })
	h.watch("out2")
	k.await(t, model.AlertWaiting)
	h.Claude(proctest.Claude{ID: first.ID, Name: "twin"})
	k.await(t, model.AlertWaiting, model.AlertDuplicate)

	if told := h.Read("proj/told"); strings.Count(told, "waiting $(touch pwned)") != 1 {
		t.Errorf("the command was told %q", told)
	}
	if _, err := os.Stat(h.Path("proj/pwned")); err == nil {
		t.Error("a session's name was run as a command")
	}
	if all := h.Read("out") + h.Read(".local/state/agentwall/alerts.json"); strings.Contains(all, secret) || !strings.Contains(all, "answered 502") {
		t.Errorf("want the failure without the address: %s", all)
	}
}

func TestEveryRouteCanBeTried(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	h, k := newHome(t), newHook(t)
	h.run("watch", "--test-alert").exits(2).complains("no route")
	h.run("watch", "--webhook", "example.org/"+secret).exits(2).complains("http")
	h.run("watch", "--test-alert", "--bell", "--alert-command", "echo no; false").exits(1).prints(`^failed bell`).prints(`^failed command: exit status 1: no`)

	if err := os.Chmod(h.Write("bin/notify-send", "#!/bin/sh\necho \"$@\" >notified"), 0o700); err != nil {
		t.Fatal(err)
	}
	h.Terminal("shell", "true", 80, 24)
	client := h.Terminal("client", "TMUX= tmux attach -t shell", 100, 24)
	client.See(`\[shell\]`)
	term := h.Terminal("try", "PATH=~/bin:$PATH agentwall watch --home ~ --test-alert --bell --tmux --desktop --webhook slack+"+k.URL+" --webhook ntfy+"+k.URL+"; echo exit $?", 200, 24)
	term.See(`^exit 0`)
	client.See(`agentwall: this is a test`)
	if bells := h.Tmux("display", "-p", "-t", "=try:", "#{window_bell_flag}"); bells != "1\n" || !strings.Contains(h.Read("proj/notified"), "this is a test") {
		t.Errorf("bell %q, desktop %q", bells, h.Read("proj/notified"))
	}
	k.with(func() {
		if !strings.HasPrefix(k.bodies[0], `{"text":"agentwall on `) || k.bodies[1] != "this is a test of agentwall's alerts" || !strings.HasSuffix(k.headers[1].Get("Title"), ": test") {
			t.Errorf("%q %v", k.bodies, k.headers)
		}
	})
}

func TestTheMorningAfterNeedsNoNewWatcher(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"ls": `(?s)down.*down`, "log": `mass-death .*\[claude:\w{8}`, "postmortem": `2 sessions died`, "resume --down --detach --dry-run": `resume 2 sessions`,
	} {
		proctest.Need(t, "tmux")
		h := newHome(t)
		sessions := []proctest.Session{h.Claude(proctest.Claude{}), h.Claude(proctest.Claude{})}
		watcher := h.watch("out")
		h.awaitHistory(2, model.EventStart)
		proctest.Eventually(t, "the watcher has beaten since", func() bool {
			return history.Open(h.runState()).Gap().Since.After(h.history(model.EventStart)[1].Time.Time)
		})
		watcher.Kill()
		for _, s := range sessions {
			s.Signal(syscall.SIGTERM)
			s.Wait()
		}
		h.run(strings.Fields(command)...).exits(0).prints(want)
		h.run("postmortem", sessions[1].ID[:13]).exits(0).prints(`2 sessions died`)
		k := newHook(t)
		h.watch("out", "--webhook", k.URL)
		if k.await(t, model.AlertMassDeath); len(h.history(endings...)) != 1 {
			t.Errorf("after %s: %+v", command, h.history(endings...))
		}
	}
}
