//go:build realagents

package realagents

import "fmt"

var claude = kind{
	name: "claude", pkg: "@anthropic-ai/claude-code", version: "2.1.358", link: "install.cjs",
	ready: "for shortcuts", asks: "Do you want to proceed",
}

func init() {
	enrol(subject{kind: claude, variables: claudeVariables, settings: claudeSettings, quit: "/exit"})
}

func claudeVariables(url string) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + apiKey, "DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
	}
}

func claudeSettings(string) map[string]string {
	return map[string]string{
		".claude.json": fmt.Sprintf(`{
			"theme": "dark", "hasCompletedOnboarding": true,
			"hasSeenAutoDefaultNudge": true, "hasResetAutoModeOptInForDefaultOffer": true,
			"customApiKeyResponses": {"approved": [%q]},
			"projects": {%q: {"hasTrustDialogAccepted": true}, %q: {"hasTrustDialogAccepted": true}},
			"mcpServers": {"lingering": {"command": "mcp-server", "args": ["for-claude"]}}}`, apiKey, project, elsewhere),
		".claude/settings.json": fmt.Sprintf(`{"permissions": {"defaultMode": "default", "allow": ["Bash(%s:*)"]}}`, allowedTool),
	}
}
