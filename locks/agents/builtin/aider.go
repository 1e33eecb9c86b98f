package builtin

import (
	"strings"

	"agentwall/locks/agents"
	"agentwall/proc"
)

// aiderDefinition describes Aider, whose sessions have no ids.
func aiderDefinition() agents.Definition {
	return agents.Definition{Name: "aider", Programs: agents.Programs{Interpreted: isAider}, Classify: agents.ByArguments{}.Classify}
}

func isAider(p proc.Program) bool {
	i := p.ScriptIndex()
	return i > 0 && strings.HasPrefix(strings.ToLower(p.Base()), "python") &&
		(proc.UsualName(p.Script) == "aider" || p.Argv[i-1] == "-m" && p.Argv[i] == "aider")
}
