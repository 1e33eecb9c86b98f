package builtin

import (
	"slices"

	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

// gooseDefinition describes Goose.
func gooseDefinition() agents.Definition {
	arguments := agents.ByArguments{
		HelperCommands: []string{"session list", "session remove", "session export", "session diagnostics"},
		Session: func(args []string) string {
			if cmdline.Has(args, "--fork") {
				return ""
			}
			return cmdline.Option(args, "--session-id")
		},
		ResumeCommand: []string{"goose", "session", "--resume", "--session-id"}, Flags: gooseFlags,
	}
	return agents.Definition{
		Name:     "goose",
		Programs: agents.Programs{Executables: []string{"goose"}},
		Classify: func(p agents.Process) (agents.Recognition, bool) {
			// The SQL migrator has the same name, and none of these commands.
			if !slices.Contains(gooseFlags.Commands, cmdline.First(p.Args())) {
				return agents.Recognition{}, false
			}
			return arguments.Classify(p)
		},
		Marks:  agents.Marks{Presence: "GOOSE_TERMINAL"},
		Resume: arguments.Resume, Flags: gooseFlags, Variables: agents.Variables{Own: []string{"GOOSE_"}},
	}
}

// gooseFlags has only the flags that pick a session or carry a prompt. Every other flag counts as unknown.
var gooseFlags = cmdline.Table{Commands: []string{"session", "run", "acp"}}.With(
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--fork --name,-n= --resume,-r --session-id=`},
	cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--instructions,-i= --text,-t=`},
)
