// Package builtin lists the agents that agentwall knows without a config, and defines the small ones.
package builtin

import (
	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/blocking"
	"agentwall/locks/agents/claude"
	"agentwall/locks/agents/cline"
	"agentwall/locks/agents/cmdline"
	"agentwall/locks/agents/codex"
	"agentwall/locks/agents/copilot"
	"agentwall/locks/agents/crush"
	"agentwall/locks/agents/droid"
	"agentwall/locks/agents/gemini"
	"agentwall/locks/agents/gjc"
	"agentwall/locks/agents/openclaw"
	"agentwall/locks/agents/opencode"
	"agentwall/locks/agents/pi"
)

// definitions has a line for each agent. A larger agent has a folder beside this one, and a small agent a file in it.
var definitions = []func() agents.Definition{
	claude.Definition,
	claude.IDEDefinition,
	codex.Definition,
	copilot.Definition,
	gemini.Definition,
	opencode.Definition,
	opencode.KiloDefinition,
	agents.RunDefinition,
	gjc.Definition,
	agentCodeDefinition,
	t3Definition,
	contextGatewayDefinition,
	qwenDefinition,
	kiroDefinition,
	openclaw.Definition,
	crush.Definition,
	cline.Definition,
	cursorDefinition,
	aiderDefinition,
	gooseDefinition,
	ampDefinition,
	pi.Definition,
	droid.Definition,
}

func init() {
	for _, definition := range definitions {
		agents.Register(definition())
	}
}

// All lists the built-in agents. Each call makes new ones, with empty caches.
func All() []agents.Agent {
	var all []agents.Agent
	for _, definition := range definitions {
		all = append(all, agents.New(blocking.Extend(definition())))
	}
	return all
}

// WithSources lists the built-in agents, and one more for each source.
func WithSources(sources []agents.Source) []agents.Agent {
	all := All()
	for _, source := range sources {
		all = append(all, source.Agent())
	}
	return all
}

// Names are the names that a source cannot have.
func Names() []string {
	names := []string{locks.PlainAgent}
	for _, definition := range definitions {
		names = append(names, definition().Name)
	}
	return names
}

// FlagTables has the flag table of each agent that has one, by the agent's name.
func FlagTables() map[string]cmdline.Table {
	tables := map[string]cmdline.Table{}
	for _, definition := range definitions {
		if d := definition(); !d.Flags.IsEmpty() {
			tables[d.Name] = d.Flags
		}
	}
	return tables
}
