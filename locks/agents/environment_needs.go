package agents

import (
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
	if usesSecret := registered.variablesOf[c.Agent].UsesSecret; usesSecret != nil {
		return usesSecret(c, name)
	}
	return isProviderOrAgentVariable(name) || strings.HasSuffix(name, "_API_KEY")
}
