//go:build realagents

package realagents

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc"
)

func refuseWith(status int) *http.HandlerFunc {
	return new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		http.Error(w, `{"type":"error","error":{"message":"words of the response"}}`, status)
	}))
}

func dropConnection() *http.HandlerFunc {
	return new(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
}

// troubled waits for a reading, and checks that its cause has some words and none of the response's.
func (a *agent) troubled(want, cause string) {
	a.b.Helper()
	if row := a.row(want); !strings.Contains(row.Cause, cause) || strings.Contains(row.Cause, "words of the response") {
		a.b.Fatalf("%s has the cause %q, want one with %q", want, row.Cause, cause)
	}
}

func (a *agent) finishes(t *task) {
	a.b.Helper()
	a.b.await("the turn has finished", func() bool {
		row := a.row("live idle")
		return row.Has(model.Finished) && row.LastPrompt == t.prompt && row.LastReply == t.answer
	})
}

func TestTheWallFollowsAnAgentThroughTrouble(t *testing.T) {
	for _, k := range []kind{claude, copilot} {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			scenario(t, func(b *box) {
				b.env = append(b.env, "CLAUDE_CODE_MAX_RETRIES=3")
				b.spawn("agentwall", "watch")
				stranger := b.start(k, "/tmp")
				if row := stranger.row("live waiting"); !strings.Contains(row.Doing, "trust this folder") {
					b.Fatalf("it waits for %q", row.Doing)
				}
				b.run("tmux", "respawn-pane", "-k", "-t", stranger.pane, "cat")

				a := b.start(k, project)
				a.finishes(a.chat())

				b.model.fault.Store(dropConnection())
				dropped := a.say(b.model.task(""))
				a.troubled("live working stalled", "retrying")
				b.model.fault.Store(nil)
				a.finishes(dropped)

				b.model.fault.Store(refuseWith(http.StatusUnauthorized))
				a.say(b.model.task(""))
				a.troubled("live idle failed", "authentication")

				b.model.fault.Store(refuseWith(http.StatusTooManyRequests))
				a.say(b.model.task(""))
				a.troubled("live idle limited", "rate limit")

				b.model.fault.Store(nil)
				a.ask()
				owner, _ := proc.Lookup(a.row("live waiting").Claims[0].PID)
				b.must(proc.Signal(owner.Identity, syscall.SIGTERM))
				b.await("the session is down", func() bool {
					rows := b.rows(k)
					return len(rows) > 0 && rows[0].State == model.Down && rows[0].Cwd == project
				})
				if report := b.run("agentwall", "postmortem"); !strings.Contains(report, "unanswered") {
					b.Fatalf("the call that was never allowed is not told apart:\n%s", report)
				}
			})
		})
	}
}
