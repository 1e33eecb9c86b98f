package builtin

import (
	"path/filepath"
	"strings"

	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

// ampDefinition describes Amp.
func ampDefinition() agents.Definition {
	arguments := agents.ByArguments{
		HelperCommands: []string{"login", "logout", "update", "mcp", "tools", "permissions", "threads list", "threads share"},
		Session: func(args []string) string {
			if len(args) > 2 && args[0] == "threads" && args[1] == "continue" && strings.HasPrefix(args[2], "T-") {
				return args[2]
			}
			return ""
		},
		ResumeCommand: []string{"amp", "threads", "continue"}, Flags: ampFlags,
	}
	return agents.Definition{
		Name: "amp", Settings: []string{"BUN_BE_BUN"},
		Programs: agents.Programs{Executables: []string{"amp"}, Packages: []string{"@ampcode/cli", "@sourcegraph/amp"}},
		Classify: func(p agents.Process) (agents.Recognition, bool) {
			// Amp's plugins run in its own binary, as bun. A text editor is named amp too, but lies in another folder.
			isPlugin, dir := p.Env.Get("BUN_BE_BUN") != "", filepath.Dir(p.Exe)+"/"
			isEditor := !p.Interpreted() && !strings.HasSuffix(dir, "/.amp/bin/") && !strings.Contains(dir, "/@ampcode/")
			if isPlugin || isEditor {
				return agents.Recognition{}, false
			}
			return arguments.Classify(p)
		},
		Marks:  agents.Marks{Presence: "AMP_CURRENT_THREAD_ID"},
		Resume: arguments.Resume, Flags: ampFlags, Variables: agents.Variables{Own: []string{"AMP_"}},
	}
}

// ampFlags has only the flags that pick a session or carry a prompt. Every other flag counts as unknown.
var ampFlags = cmdline.Table{Commands: []string{"threads", "continue"}}.With(cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--execute,-x=?`})
