// Package claude defines the agent Claude Code.
package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// Definition describes Claude Code.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "claude", Profile: profile, Settings: []string{"XDG_STATE_HOME"},
		Places: listPlaces, WritesClaims: true, ExitTellsTerm: true,
		Programs: agents.Programs{
			Executables: []string{"claude"}, VersionsFolder: "claude/versions", Packages: []string{"@anthropic-ai/claude-code"},
			Interpreted: isRetitled,
		},
		Classify: classify,
		Marks: agents.Marks{
			// MCP servers get the socket but no CLAUDE_PID, so any CLAUDE_PID that they have is an outer session's.
			Socket: "CLAUDE_CODE_MESSAGING_SOCKET", PID: "CLAUDE_PID", SessionID: "CLAUDE_CODE_SESSION_ID",
			Others: []string{"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_JOB_DIR"},
		},
		Describe: describe, Find: find, Calls: listCalls, Usage: usage, WrittenSince: writtenSince,
		Stopper: stopper, Resume: resume, Flags: flagTable, Control: control,
		Variables: agents.Variables{
			Own: []string{"CLAUDE_"}, UsesSecret: usesSecret,
			Switches:   []string{"MAX_THINKING_", "MAX_MCP_", "BASH_DEFAULT_", "BASH_MAX_"},
			PerProcess: []string{"CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_EXECPATH", "CLAUDE_PROJECT_DIR", "CLAUDE_BG_"},
		},
	}
}

var profile = agents.Profile{Variable: "CLAUDE_CONFIG_DIR", Default: ".claude"}

// helperCommands run no conversation of their own. A background worker keeps
// the argv of a spare, and is known by its marker alone.
var helperCommands = []string{
	"bg-pty-host", "bg-spare", "--bg-pty-host", "--bg-spare", "accept-program", "agents", "attach", "auth", "auto-mode", "config",
	"doctor", "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins", "purge", "remote-control", "respawn", "rm",
	"setup-token", "stop", "ultrareview", "update", "upgrade", "--chrome-native-host", "--claude-in-chrome-mcp", "--ripgrep",
}

func listPlaces(site agents.Search) []locks.Place {
	state := site.Env.Folder("XDG_STATE_HOME", filepath.Join(site.Home, ".local", "state"))
	places := []locks.Place{{Dir: filepath.Join(state, "claude", "locks"), Kind: "version lock", Match: agents.Suffixed(".lock"), Parse: parseVersionLock}}
	for _, root := range site.Roots {
		places = append(places,
			locks.Place{Dir: filepath.Join(root, "sessions"), Kind: "session marker", Match: isMarkerName, Parse: func(c locks.Content) []locks.Claim {
				return []locks.Claim{parseMarker(c, root, site.Files)}
			}},
			locks.Place{Dir: root, Name: "daemon.lock", Kind: "daemon lock", Parse: parseDaemon})
	}
	for _, dir := range site.Workspaces {
		places = append(places, locks.Place{Dir: filepath.Join(dir, ".claude"), Name: "scheduled_tasks.lock", Kind: "scheduler lock", Sparse: true, Parse: parseSchedulerLock})
	}
	return places
}

func classify(p agents.Process) (agents.Recognition, bool) {
	args := p.Args()
	switch {
	case isRetitled(p.Program):
		return agents.Recognition{MayNotClaim: true}, true
	case cmdline.First(args) == "daemon":
		return agents.Recognition{Part: agents.Server}, true
	// The binary doubles as its own search tools, under their names.
	case slices.Contains([]string{"rg", "ugrep", "bfs", "grep", "find"}, filepath.Base(cmdline.First(p.Argv))),
		strings.Contains(cmdline.First(p.Argv), " bg-"),
		slices.Contains(helperCommands, cmdline.First(args)),
		cmdline.OnlyInforms(args, "-v", "--bg", "--background"):
		return agents.Recognition{Part: agents.Helper}, true
	}
	c := flagTable.Launch(args)
	c.Headless = flagTable.Parse(args).Has("--print")
	c.SessionID = agents.AsUUID(cmdline.Option(args, "--session-id"))
	if !cmdline.Has(args, "--fork-session") {
		c.SessionID = cmp.Or(c.SessionID, agents.AsUUID(cmdline.Option(args, "--resume", "-r")))
	}
	return agents.Recognition{Conversation: c, MayNotClaim: p.Interpreted()}, true
}

func stopper(c locks.Conversation, _ int, home string) (*agents.Stopper, error) {
	if c.Job == "" {
		return nil, nil
	}
	return &agents.Stopper{
		What: "claude stop " + c.Job, Why: "its supervisor would restart it after a signal",
		Command: &proc.Command{Argv: []string{"claude", "stop", c.Job}, Env: profileEnv(c.Root, home)},
	}, nil
}

// profileEnv sets the variable for the default folder too if the account file lies there, as it does only with the variable set.
func profileEnv(root, home string) agents.Env {
	if _, err := locks.Stat(filepath.Join(home, ".claude.json")); err != nil && locks.Slurp(filepath.Join(root, ".claude.json")) != nil {
		return agents.Env{profile.Variable: root}
	}
	return profile.Env(root, home)
}

func resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	transcript := findTranscript(c, files, true)
	if transcript == "" {
		return proc.Command{}, agents.NeverPrompted("Claude Code", "claude")
	}
	flags, notes := keepMode(flagTable.Repeat(c.Flags), transcript)
	return proc.Command{
		Argv: append([]string{"claude", "--resume", c.SessionID}, flags...),
		Dir:  c.Cwd, Env: profileEnv(c.Root, home), Notes: notes,
	}, nil
}

func usesSecret(c locks.Conversation, name string) bool {
	onBedrock := c.Env.Settings["CLAUDE_CODE_USE_BEDROCK"] != ""
	return agents.StartsWithAny(name, []string{"ANTHROPIC_", "CLAUDE_"}) || onBedrock && strings.HasPrefix(name, "AWS_")
}
