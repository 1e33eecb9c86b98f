//go:build realagents

package realagents

import (
	"fmt"
	"time"
)

var openclaw = kind{
	name: "openclaw", pkg: "openclaw", version: "2026.9.6", link: "scripts/postinstall-bundled-plugins.mjs",
	program: "openclaw-gateway", ready: `connected . idle`,
}

func init() {
	enrol(subject{
		kind: openclaw, optional: true, folder: "more", newNode: true, launch: openGateway, settings: openclawSettings,
		limits: map[step]limit{
			stepStart:  {why: "It records nothing before the first prompt.", reads: "live unknown"},
			stepAsk:    {why: "Its approvals are not seen."},
			stepResume: {why: "A gateway hides the flags that it was started with."},
			stepTwin:   {why: "It cannot be resumed."},
			stepStop:   {why: "One gateway runs all conversations, so there is no neighbour."},
			stepQuit:   {why: "Its terminal is only a client of the gateway."},
		},
	})
}

// openGateway starts a gateway and then its client. Each can take minutes on a loaded machine.
func openGateway(b *box, dir string) *agent {
	b.Helper()
	start := func(command, ready string) *agent {
		a := b.start(openclaw, dir, command)
		if !within(5*time.Minute, func() bool { return a.shows(ready) }) {
			b.Fatalf("`openclaw %s` never showed %q", command, ready)
		}
		return a
	}
	start("gateway", `gateway. ready`)
	return start("tui", openclaw.ready)
}

func openclawSettings(url string) map[string]string {
	return map[string]string{".openclaw/openclaw.json": fmt.Sprintf(`{
		"update": {"checkOnStart": false}, "discovery": {"mdns": {"mode": "off"}}, "plugins": {"enabled": false},
		"gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": %q}},
		"agents": {"defaults": {"workspace": %q, "skipBootstrap": true, "model": {"primary": "mock/mock"}}},
		"models": {"providers": {"mock": {"api": "openai-completions", "baseUrl": "%s/v1", "apiKey": %[1]q,
			"models": [{"id": "mock", "name": "mock"}]}}}}`, apiKey, project, url)}
}
