// Package pi defines the agent pi, and reads the transcripts that its forks keep too.
package pi

import (
	"path/filepath"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

var (
	profile   = agents.Profile{Variable: "PI_CODING_AGENT_DIR", Default: ".pi/agent"}
	arguments = agents.ByArguments{
		HelperCommands: []string{"install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"},
		ResumeCommand:  []string{"pi", "--session"}, Flags: flagTable,
	}
)

// Definition describes pi. It writes no claim and hides its arguments, so a process is tied to a session
// by its children's marks or by when the session was written.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "pi", Profile: profile,
		Programs: agents.Programs{Interpreted: isPi}, Classify: arguments.Classify,
		Marks: agents.Marks{
			SessionID: "PI_SESSION_ID", Presence: "AI_AGENT=pi",
			Others: []string{"PI_CODING_AGENT", "PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL"},
		},
		Describe: describe, Find: Find, WrittenSince: store.WrittenSince, Usage: Usage,
		Calls: func(root string, since time.Time) []agents.Call {
			return store.Calls(filepath.Join(root, "sessions"), since)
		},
		Resume: resume, Flags: flagTable,
		Variables: agents.Variables{
			Own: []string{"PI_", "CLOUDFLARE_ACCOUNT_ID", "CLOUDFLARE_GATEWAY_ID"}, PerProcess: []string{"PI_SESSION_"},
		},
	}
}

// isPi also knows pi's process title, which replaces the arguments.
func isPi(p proc.Program) bool {
	title := strings.TrimSpace(cmdline.First(p.Argv))
	return title == "pi" || title == "pi-rpc" || agents.RunsPackage(p, "pi-coding-agent/dist") && filepath.Base(p.Script) == "cli.js"
}

func describe(c locks.Conversation, look agents.Look) locks.Summary {
	s, _ := store.Describe(c, look)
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
