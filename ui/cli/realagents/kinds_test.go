//go:build realagents

package realagents

import "fmt"

// kind is one of the real agents.
type kind struct {
	// name is its command, and its word on the wall.
	name string
	// pkg and version are its npm package, and link the script that finishes the install.
	pkg, version, link string
	// ready is on its screen once it takes a prompt, and asks while it wants an approval.
	ready, asks string
}

var (
	claude   = kind{name: "claude", pkg: "@anthropic-ai/claude-code", version: "2.1.358", link: "install.cjs", ready: "for shortcuts", asks: "Do you want to proceed"}
	codex    = kind{name: "codex", pkg: "@openai/codex", version: "0.177.3", ready: "mock default", asks: "Would you like to run"}
	copilot  = kind{name: "copilot", pkg: "@github/copilot", version: "1.0.102", ready: "commands", asks: "Allow|Do you want to"}
	gemini   = kind{name: "gemini", pkg: "@google/gemini-cli", version: "0.72.0", ready: "Type your message", asks: "Allow"}
	opencode = kind{name: "opencode", pkg: "opencode-ai", version: "1.19.5", link: "postinstall.mjs", ready: "ctrl\\+p", asks: "Allow"}

	kinds = []kind{claude, codex, copilot, gemini, opencode}
)

// apiKey is 20 characters long, which is as much as Claude Code keeps of an approved key.
const apiKey = "not-a-real-key-00000"

// variables point the agents at the mock model, and turn off their updates and reports.
func variables(url string) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + apiKey, "DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",

		"CODEX_MOCK_KEY=" + apiKey,

		"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_PROVIDER_API_KEY=" + apiKey, "COPILOT_MODEL=gpt-4.1",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",

		"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + apiKey, "GEMINI_MODEL=gemini-2.5-flash", "GEMINI_CLI_TRUST_WORKSPACE=true",

		"OPENCODE_PURE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	}
}

// settings are the files under the home that let each agent start with no questions.
func settings(url string) map[string]string {
	return map[string]string{
		".claude.json": fmt.Sprintf(`{
			"theme": "dark", "hasCompletedOnboarding": true,
			"hasSeenAutoDefaultNudge": true, "hasResetAutoModeOptInForDefaultOffer": true,
			"customApiKeyResponses": {"approved": [%q]},
			"projects": {%q: {"hasTrustDialogAccepted": true}, %q: {"hasTrustDialogAccepted": true}},
			"mcpServers": {"lingering": {"command": "mcp-server", "args": ["for-claude"]}}}`, apiKey, project, elsewhere),
		".claude/settings.json": fmt.Sprintf(`{"permissions": {"defaultMode": "default", "allow": ["Bash(%s:*)"]}}`, allowedTool),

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

		".copilot/config.json": fmt.Sprintf(`{"trustedFolders": [%q, %q]}`, project, elsewhere),

		".gemini/settings.json": `{
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false},
			"security": {"folderTrust": {"enabled": false}, "auth": {"selectedType": "gemini-api-key"}}}`,

		".config/opencode/opencode.json": fmt.Sprintf(`{
			"model": "mock/mock", "autoupdate": false, "permission": {"bash": "ask", "external_directory": "allow"},
			"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
				"options": {"baseURL": "%s/v1", "apiKey": %q}}}}`, url, apiKey),
	}
}
