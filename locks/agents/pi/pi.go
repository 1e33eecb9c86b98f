// Package pi defines the agent pi, and reads the transcripts that its forks keep too.
package pi

import (
	"path/filepath"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// Definition describes pi. It hides its arguments, but keeps transcripts, so a session that a person names can be resumed.
func Definition() agents.Definition {
	profile := agents.Profile{Variable: "PI_CODING_AGENT_DIR", Default: ".pi/agent"}
	arguments := agents.ByArguments{
		HelperCommands: []string{"install", "remove", "update", "list", "config"},
		ResumeCommand:  []string{"pi", "--session"}, Flags: flagTable,
	}
	return agents.Definition{
		Name: "pi", Profile: profile,
		Programs: agents.Programs{Interpreted: isPi}, Classify: arguments.Classify,
		Marks:    agents.Marks{Presence: "AI_AGENT=pi"},
		Describe: describe, Find: Find, Usage: Usage,
		Resume: func(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
			command, err := arguments.Resume(c, home, files)
			command.Env = profile.Env(c.Root, home)
			return command, err
		},
		Flags: flagTable, Variables: agents.Variables{Own: []string{"PI_"}, PerProcess: []string{"PI_SESSION_"}},
	}
}

// isPi also knows pi's process title, which replaces the arguments.
func isPi(p proc.Program) bool {
	title := strings.TrimSpace(cmdline.First(p.Argv))
	return title == "pi" || title == "pi-rpc" || agents.RunsPackage(p, "pi-coding-agent/dist") && filepath.Base(p.Script) == "cli.js"
}

// describe dates the transcript, which tells whether a running pi may have it open.
func describe(c locks.Conversation, look agents.Look) (s locks.Summary) {
	for _, record := range Transcripts(c.Root, c.SessionID, look.Files) {
		s, _ = look.Files.Summarise("pi", record.Path, func() locks.Summary { return ReadHeader(record.Path) })
	}
	return s
}

// flagTable has all of `pi --help`. Its short names of several letters are whole flags, and no clusters.
var flagTable = cmdline.Table{}.With(
	cmdline.Group{Flags: `
		--agent-dir= --approve,-a --exclude-tools,-xt= --extension,-e= --model= --models= --no-approve,-na --no-builtin-tools,-nbt
		--no-context-files,-nc --no-extensions,-ne --no-mcp --no-prompt-templates,-np --no-skills,-ns --no-themes --no-tools,-nt --offline
		--prompt-template= --provider= --session-dir= --skill= --theme= --thinking= --tools,-t= --tui-mode= --use-theme= --verbose`},
	cmdline.Group{Content: cmdline.Prose, Flags: `--append-system-prompt= --name,-n= --system-prompt=`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--continue,-c --fork= --no-session --resume,-r --session= --session-id=`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--mode= --print,-p`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--export= --help,-h --list-models=? --version,-v`},
	cmdline.Group{Fate: cmdline.Credential, Flags: `--api-key=`},
)
