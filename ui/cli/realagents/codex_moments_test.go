//go:build realagents

package realagents

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

// breakCodexModel puts a server between Codex and the model. It answers with the status that it is given, if that is not 0.
// With 200 it sends nothing, as when a connection drops.
func (b *box) breakCodexModel() *atomic.Int64 {
	var status atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch code := int(status.Load()); code {
		case 0:
			b.model.ServeHTTP(w, r)
		case http.StatusTooManyRequests:
			w.Header().Set("x-codex-primary-used-percent", "100")
			w.Header().Set("x-codex-primary-reset-at", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
			http.Error(w, `{"error":{"type":"usage_limit_reached"}}`, code)
		default:
			w.WriteHeader(code)
		}
	}))
	path := filepath.Join(home, ".codex/config.toml")
	config, err := os.ReadFile(path)
	b.must(err)
	config = regexp.MustCompile(`base_url = "[^"]*"`).ReplaceAll(config, fmt.Appendf(nil, `base_url = "%s/v1"`, server.URL))
	b.must(os.WriteFile(path, bytes.Replace(config, []byte("wire_api"), []byte("stream_max_retries = 4, wire_api"), 1), 0o600))
	return &status
}

func codexDaemon() []proc.Identity { return processes(`codex app-server .*--managed-daemon`) }

// codexRow waits for the Codex row that a test picks to have a state, and a flag unless that is "".
func (b *box) codexRow(moment string, pick func(model.Session) bool, state model.State, flag model.Flag) (row model.Session) {
	b.Helper()
	began := time.Now()
	b.await(moment+" shows on the wall", func() bool {
		return slices.ContainsFunc(b.rows(codex), func(s model.Session) bool {
			row = s
			return pick(s) && s.State == state && (flag == "" || s.Has(flag))
		})
	})
	b.Logf("%s: %s %v %q after %v", moment, row.State, row.Flags, row.Cause, time.Since(began).Round(time.Millisecond))
	return row
}

// codexSend types a line that the model may never get.
func (a *agent) codexSend(line string) {
	a.b.Helper()
	a.press(line)
	a.see("› " + line)
	a.b.insist("Codex takes "+line, func() { a.press("Enter") }, func() bool { return a.shows("› Ask Codex") || !a.shows(a.ready) })
}

func TestTheWallFollowsACodexThreadInItsDaemon(t *testing.T) {
	scenario(t, func(b *box) {
		status := b.breakCodexModel()
		b.run("git", "init", "-q", home+"/untrusted")
		a, stranger := b.start(codex, project), b.start(codex, home+"/untrusted")
		inPane := func(s model.Session) bool { return s.Pane != nil && s.Pane.ID == a.pane }
		stranger.see("Trust this folder")
		b.codexRow("the trust dialog", func(s model.Session) bool { return strings.Contains(s.Doing, "trust") }, model.Waiting, "")

		tools := a.ask()
		b.codexRow("a question", inPane, model.Waiting, "")
		running := a.approve(tools)
		b.codexRow("a tool", inPane, model.Working, "")
		b.kill(running...)
		a.see(tools.answer)
		b.codexRow("a reply", inPane, model.Idle, model.Finished)

		status.Store(http.StatusOK)
		a.codexSend("dropped")
		a.see("Reconnecting")
		b.codexRow("a retry", inPane, model.Working, model.Stalled)
		a.see("■ stream disconnected")
		b.codexRow("a dropped connection", inPane, model.Idle, model.TurnFailed)

		status.Store(http.StatusUnauthorized)
		a.codexSend("refused")
		a.see("■.*401")
		b.codexRow("a 401", func(s model.Session) bool { return strings.Contains(s.Cause, "401") }, model.Idle, model.TurnFailed)

		status.Store(http.StatusTooManyRequests)
		a.codexSend("limited")
		a.see("usage limit")
		if row := b.codexRow("a limit", inPane, model.Idle, model.Limited); time.Until(row.ResetsAt.Time).Round(time.Hour) != time.Hour {
			b.Errorf("the limit resets at %v", row.ResetsAt)
		}

		status.Store(0)
		a.chat()
		old := b.codexRow("a recovery", inPane, model.Idle, model.Finished)

		a.codexSend("/new")
		isNew := func(s model.Session) bool { return s.Cwd == project && s.ID != old.ID }
		b.codexRow("a new thread", func(s model.Session) bool { return isNew(s) && inPane(s) }, model.Idle, "")
		b.codexRow("the old thread", func(s model.Session) bool { return s.ID == old.ID && s.Background && s.Pane == nil }, model.Idle, "")
		a.ask()
		b.run("tmux", "kill-pane", "-t", a.pane)
		b.codexRow("a closed terminal", isNew, model.Waiting, model.Orphan)
		b.kill(codexDaemon()...)
		b.codexRow("a killed daemon", isNew, model.Down, "")
	})
}

func TestAWatcherSeesHowACodexWithNoDaemonEnds(t *testing.T) {
	scenario(t, func(b *box) {
		b.spawn("sh", "-c", "exec agentwall watch > "+home+"/events")
		b.run("tmux", "-f", "/dev/null", "new-session", "-d")
		signal := func(sig syscall.Signal) func(*agent, proc.Identity) {
			return func(_ *agent, owner proc.Identity) { b.must(proc.Signal(owner, sig)) }
		}
		for _, c := range []struct {
			moment, event string
			end           func(a *agent, owner proc.Identity)
		}{
			{"a clean quit", "end", func(a *agent, _ proc.Identity) { a.codexSend("/quit") }},
			{"a closed terminal", "down", func(a *agent, _ proc.Identity) { b.run("tmux", "kill-pane", "-t", a.pane) }},
			{"TERM", "down", signal(syscall.SIGTERM)},
			{"KILL", "down", signal(syscall.SIGKILL)},
		} {
			a := b.start(codex, project, "--no-daemon")
			reply := a.chat().answer
			row := b.codexRow("a reply", func(s model.Session) bool { return s.LastReply == reply }, model.Idle, "")
			owner, _ := proc.Lookup(row.Claims[0].PID)
			c.end(a, owner.Identity)
			b.await("Codex has gone", func() bool { return !proc.Running(owner.Identity) })
			began, ending := time.Now(), regexp.MustCompile(`"kind":"(end|down)".*`+row.SessionID+`.*`)
			var event [][]byte
			b.await(c.moment+" is logged", func() bool {
				events, _ := os.ReadFile(home + "/events") // the watcher may not have made it yet
				event = ending.FindSubmatch(events)
				return event != nil
			})
			if b.Logf("%s after %v: %s", c.moment, time.Since(began), event[0]); string(event[1]) != c.event {
				b.Errorf("%s is logged as %s", c.moment, event[1])
			}
		}
	})
}
