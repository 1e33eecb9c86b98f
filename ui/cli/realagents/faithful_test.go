//go:build realagents

package realagents

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"al.essio.dev/pkg/shellescape"
)

// gateway is a second endpoint in front of the mock model. It counts the requests that come with and without its key.
type gateway struct {
	url            string
	keyed, keyless atomic.Int64
}

// paneKey ends as the key that Claude Code has approved does.
const paneKey = "pane-only-" + apiKey

func (b *box) gateway() *gateway {
	g := &gateway{}
	g.url = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header), paneKey) {
			g.keyed.Add(1)
		} else if r.Method == http.MethodPost {
			g.keyless.Add(1)
		}
		b.model.ServeHTTP(w, r)
	})).URL
	return g
}

// TestAResumeKeepsRestrictionsEndpointAndKey kills each agent in a tool call, and brings it back from the dashboard.
func TestAResumeKeepsRestrictionsEndpointAndKey(t *testing.T) {
	for _, c := range []struct {
		kind
		key string
		// endpoint is a variable, and flags may have one too. GATEWAY stands for its address.
		endpoint string
		flags    []string
	}{
		{claude, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL=GATEWAY", []string{
			"--permission-mode", "default", "--tools", "Bash", "--disallowedTools", "Bash(rm:*)", "Bash(gh auth token:*)", "--strict-mcp-config",
		}},
		{codex, "CODEX_MOCK_KEY", "OPENAI_BASE_URL=GATEWAY", []string{"--sandbox", "read-only", "-a", "on-request", "-c", "model_providers.mock.base_url=GATEWAY/v1"}},
		{copilot, "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BASE_URL=GATEWAY/v1", []string{"--deny-tool", "shell(rm)", "--deny-tool=write", "--disable-builtin-mcps"}},
		{gemini, "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL=GATEWAY", []string{"--approval-mode", "default", "--allowed-mcp-server-names", "one", "--allowed-mcp-server-names", "two"}},
		{opencode, "WORK_API_KEY", `OPENCODE_CONFIG_CONTENT={"provider":{"mock":{"options":{"baseURL":"GATEWAY/v1","apiKey":"{env:WORK_API_KEY}"}}}}`, []string{"--pure", "--agent", "plan"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			scenario(t, func(b *box) {
				g := b.gateway()
				b.env = slices.DeleteFunc(b.env, func(pair string) bool { return strings.HasPrefix(pair, c.key+"=") })
				flags := strings.Split(strings.ReplaceAll(strings.Join(c.flags, "\n"), "GATEWAY/", g.url+"/"), "\n")
				name, value, _ := strings.Cut(c.endpoint, "=")
				wall := b.terminal(project, "agentwall")
				a := &agent{b.terminal(project, "export", c.key+"="+paneKey+";", "clear;",
					name+"="+shellescape.Quote(strings.Replace(value, "GATEWAY", g.url, 1)), c.name, shellescape.QuoteCommand(flags)), c.kind, project}
				first := a.chat()
				tools := a.work()
				id := a.row("live working").SessionID
				wall.see(c.name + ` +live +working`)
				b.kill(c.own()...)
				wall.see(c.name + ` +stale +down`)

				a.wipe()
				wall.press("R")
				wall.see(`(?s)old\s+pane.*y confirm`)
				b.insist("the dialog closes", func() { wall.press("y") }, func() bool { return !wall.shows("y confirm") })
				wall.see(c.name + ` +live`)
				b.gone("the leftovers", tools...)
				a.see(`task\d+`)
				before := g.keyed.Load()
				a.remembers(first)
				back := a.row("live idle")
				if id == "" || back.SessionID != id || g.keyed.Load() == before || g.keyless.Load() > 0 {
					b.Errorf("%q came back as %q, with %d requests that had the key and %d that had not", id, back.SessionID, g.keyed.Load()-before, g.keyless.Load())
				}
				argv, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", back.Claims[0].PID))
				if !strings.Contains(string(argv), strings.Join(flags, "\x00")) {
					b.Errorf("it came back as %q", argv)
				}
				if holders, _, _ := b.try("grep", "-rlF", paneKey, home+"/.local/state/agentwall"); holders != "" {
					b.Errorf("the key is in %s", holders)
				}
			})
		})
	}
}
