//go:build realagents

package realagents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc"
)

// outage stands before the mock model, and answers every request with an HTTP status while it holds one.
type outage struct {
	status atomic.Int32
	model  http.Handler
}

// hangUp stands for a connection that is dropped with no answer.
const hangUp = -1

func (o *outage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch status := int(o.status.Load()); status {
	case 0:
		o.model.ServeHTTP(w, r)
	case hangUp:
		panic(http.ErrAbortHandler)
	default:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"code":%d,"message":%q,"details":[`+
			`{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"RequestsPerDay"}]}]}}`,
			status, http.StatusText(status))
	}
}

// withOutages points Gemini and OpenCode at an outage.
func (b *box) withOutages() *outage {
	o := &outage{model: b.model}
	url := httptest.NewServer(o).URL
	const config = ".config/opencode/opencode.json"
	b.env = append(b.env, "GOOGLE_GEMINI_BASE_URL="+url)
	b.must(os.WriteFile(home+"/"+config, []byte(settings(url)[config]), 0o600))
	return o
}

func TestGeminiAndOpenCodeShowTheirTroubleAndDieOnce(t *testing.T) {
	scenario(t, func(b *box) {
		outage := b.withOutages()
		b.spawn("agentwall", "watch")
		for _, a := range []*agent{b.start(gemini, project), b.start(opencode, elsewhere)} {
			failWith := func(status int32) {
				outage.status.Store(status)
				prompt := b.model.task("").prompt
				b.insist(a.name+" shows the prompt", func() { a.press("C-u"); a.press(prompt) }, func() bool { return a.shows(prompt) })
				b.insist(a.name+" sends the prompt", func() { a.press("Enter") }, func() bool { return b.rows(a.kind)[0].LastPrompt == prompt })
			}
			outage.status.Store(0)
			answer := a.chat().answer
			if row := a.row("live idle"); row.LastReply != answer || !row.Has(model.Finished) {
				b.Errorf("%s last said %q, and has the flags %v", a.name, row.LastReply, row.Flags)
			}

			failWith(http.StatusUnauthorized)
			if row := a.row("live idle failed"); row.Cause != "authentication failed" {
				b.Errorf("%s failed because %q", a.name, row.Cause)
			}

			failWith(hangUp)
			a.row("live working stalled")
			outage.status.Store(0)
			a.row("live idle")

			failWith(http.StatusTooManyRequests)
			if a.kind == gemini {
				a.row("live waiting limited")
				// The first process dies first, and the second is left as the owner for a moment.
				own := a.own()
				b.kill(own[len(own)-1])
				b.await("the second process is the owner", func() bool {
					return slices.ContainsFunc(b.rows(gemini), func(s model.Session) bool { return s.Status == model.Live })
				})
				b.kill(own...)
			} else {
				if a.row("live working limited").ResetsAt.IsZero() {
					b.Error("the back-off has no end")
				}
				// OpenCode answers TERM with exit code 0, so only its open turn shows the death.
				b.must(proc.Signal(a.own()[0], syscall.SIGTERM))
			}
			b.await(a.name+" has died once", func() bool { return b.deathsLogged(a.kind) == 1 })
		}
		if n := b.deathsLogged(gemini); n != 1 {
			b.Errorf("Gemini's two processes made %d deaths", n)
		}
	})
}

func (b *box) deathsLogged(k kind) (n int) {
	for line := range strings.Lines(b.run("agentwall", "log", "--json")) {
		var event model.Event
		b.must(json.Unmarshal([]byte(line), &event))
		for _, s := range event.Sessions {
			if event.IsDeath() && s.Agent == k.name {
				n++
			}
		}
	}
	return n
}
