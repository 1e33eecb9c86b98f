//go:build realagents

package realagents

import "fmt"

var codex = kind{name: "codex", pkg: "@openai/codex", version: "0.177.3", ready: "mock default", asks: "Would you like to run"}

func init() {
	s := subject{
		kind: codex, settings: codexSettings, liveOnly: []step{stepAsk},
		variables: func(string) []string { return []string{"CODEX_MOCK_KEY=" + apiKey} },
	}
	alone := s
	alone.variant, alone.args = "no-daemon", []string{"--no-daemon"}
	enrol(alone)

	kept := limit{why: "The daemon keeps the thread, live and idle, for about a minute.", reads: "live idle"}
	s.limits = map[step]limit{stepStop: kept, stepQuit: kept}
	s.liveOnly = []step{stepAsk, stepStop}
	enrol(s)
}

func codexSettings(url string) map[string]string {
	return map[string]string{
		".codex/config.toml": fmt.Sprintf(`
			model = "mock"
			model_provider = "mock"
			model_providers.mock = {name = "mock", base_url = "%s/v1", wire_api = "responses", env_key = "CODEX_MOCK_KEY"}
			check_for_update_on_startup = false
			analytics.enabled = false
			features = {apps = false, plugins = false, daemon_updates = false}
			mcp_servers.lingering = {command = "mcp-server", args = ["for-codex"]}
			projects.%q.trust_level = "trusted"
			projects.%q.trust_level = "trusted"`, url, project, elsewhere),
		".codex/app-server-daemon/settings.json": `{"updater": {"autoUpdateEnabled": false}}`,
	}
}
