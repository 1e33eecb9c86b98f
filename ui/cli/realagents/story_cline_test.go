//go:build realagents

package realagents

import (
	"fmt"
	"testing"

	"agentwall/locks/agents/builtin"
)

var cline = kind{
	name: "cline", pkg: "cline", version: "3.0.76", link: "postinstall.mjs", program: `\.?cline`,
	ready: "Auto-approve all disabled", asks: "Approve tool call", approveKey: "y",
}

func init() {
	// The first Cline runs its session itself. Its neighbour's runs in the hub.
	enrol(subject{
		kind: cline, optional: true, folder: "more", daemon: "--cline-hub-daemon", settings: clineSettings,
		args: []string{"--auto-approve", "false"}, quit: "/exit",
	})
}

func clineSettings(url string) map[string]string {
	return map[string]string{
		".cline/data/settings/cli-notices.json": `{"shown": {"cline-cli-cline-pass-intro": true, "cline-cli-desktop-launch": true}}`,
		".cline/data/settings/providers.json": fmt.Sprintf(`{"version": 1, "lastUsedProvider": "openai-compatible", "modes": {},
			"providers": {"openai-compatible": {"tokenSource": "manual", "updatedAt": "2026-01-01T00:00:00.000Z",
				"settings": {"provider": "openai-compatible", "model": "mock", "baseUrl": "%s/v1", "apiKey": %q}}}}`, url, apiKey),
	}
}

func TestClinesFlagTableCoversItsHelp(t *testing.T) {
	subjectOf(cline).scenario(t, func(b *box) {
		help, _, _ := b.try("cline", "--help")
		arities := helpArities(help)
		if len(arities) < 30 {
			b.Fatalf("only %d flags were found in:\n%s", len(arities), help)
		}
		for flag, want := range arities {
			if got, known := builtin.FlagTables()["cline"].Arity(flag); !known || got != want {
				b.Errorf("%s takes %s values, and the flag table says %s (known: %v)", flag, want, got, known)
			}
		}
	})
}
