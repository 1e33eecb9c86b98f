package builtin

import (
	"path/filepath"
	"strings"

	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// cursorDefinition describes Cursor's CLI.
func cursorDefinition() agents.Definition {
	arguments := agents.ByArguments{
		HelperCommands: strings.Fields("worker-server login logout status update upgrade mcp ls models create-chat"),
		Session:        func(args []string) string { return agents.AsUUID(cmdline.Option(args, "--resume")) },
		ResumeCommand:  []string{"cursor-agent", "--resume"}, Flags: cursorFlags,
	}
	return agents.Definition{
		Name: "cursor",
		Programs: agents.Programs{Interpreted: func(p proc.Program) bool {
			return agents.RunsPackage(p, "cursor-agent/versions") && filepath.Base(p.Script) == "index.js"
		}},
		Classify: arguments.Classify,
		Marks:    agents.Marks{Presence: "CURSOR_AGENT"},
		Resume:   arguments.Resume, Flags: cursorFlags, Variables: agents.Variables{Own: []string{"CURSOR_"}},
	}
}

// cursorFlags has only the flags that pick a session or carry a prompt. Every other flag counts as unknown.
var cursorFlags = cmdline.Table{}.With(
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--continue --resume=?`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--output-format= --print,-p`},
	cmdline.Group{Fate: cmdline.Credential, Flags: `--api-key=`},
)
