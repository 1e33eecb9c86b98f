package agents

import (
	"bytes"
	"path/filepath"
	"strings"

	"agentwall/locks"
	"agentwall/proc/redact"
)

// Need is how much a resume depends on one of the secrets that its agent had.
type Need int

// The needs.
const (
	// ToolSecret is only for the agent's commands, which may fail without it.
	ToolSecret Need = iota
	// AccountSecret picks the account. Without it, the agent may fall back on another login.
	AccountSecret
	// RouteSecret is an endpoint, proxy or setting with a credential in it. Without it, the conversation would go elsewhere.
	RouteSecret
)

// ownVariables start the variables of the agents that work with few providers. Any other may use any provider's.
var ownVariables = map[string][]string{
	"claude":  {"ANTHROPIC_", "CLAUDE_"},
	"codex":   {"OPENAI_", "CODEX_", "AZURE_OPENAI_"},
	"copilot": {"COPILOT_", "GH_TOKEN", "GITHUB_TOKEN"},
	"gemini":  {"GEMINI_", "GOOGLE_"},
}

// NeedOf says what a secret of this name is to a conversation whose environment is remembered.
func NeedOf(c locks.Conversation, name string) Need {
	switch {
	case strings.HasSuffix(strings.ToUpper(name), "_PROXY"):
		return RouteSecret
	case !readsVariable(c, name):
		return ToolSecret
	case redact.IsCredentialName(name):
		return AccountSecret
	}
	return RouteSecret
}

func readsVariable(c locks.Conversation, name string) bool {
	prefixes, few := ownVariables[c.Agent]
	switch {
	case !few:
		return startsWithAny(name, providerPrefixes) || strings.HasSuffix(name, "_API_KEY")
	case c.Agent == "claude" && c.Env.Settings["CLAUDE_CODE_USE_BEDROCK"] != "" && strings.HasPrefix(name, "AWS_"):
		return true
	// A provider in Codex's config, or on its command line, can take its key from a variable of any name.
	case c.Agent == "codex" && (bytes.Contains(locks.Slurp(filepath.Join(c.Root, "config.toml")), []byte(name)) ||
		strings.Contains(strings.Join(c.Flags, " "), name)):
		return true
	}
	return startsWithAny(name, prefixes)
}
