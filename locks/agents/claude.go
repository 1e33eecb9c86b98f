package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/proc"
)

// claude is Claude Code.
type claude struct{ base }

const claudeProfile = "CLAUDE_CONFIG_DIR"

// claudeCommands run no conversation of their own. A background worker keeps
// the argv of a spare, and is known by its marker alone.
var claudeCommands = []string{
	"bg-pty-host", "bg-spare", "--bg-pty-host", "--bg-spare", "accept-program", "agents", "attach", "auth", "auto-mode", "config",
	"doctor", "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins", "purge", "remote-control", "respawn", "rm",
	"setup-token", "stop", "ultrareview", "update", "upgrade", "--chrome-native-host", "--claude-in-chrome-mcp", "--ripgrep",
}

func (claude) Name() string { return "claude" }

func (claude) Traits() Traits {
	return Traits{
		Resumes:  true,
		Programs: []string{"claude"},
		Settings: []string{claudeProfile, "XDG_STATE_HOME"},
		Marks: []string{
			"CLAUDE_PID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_MESSAGING_SOCKET",
			"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_JOB_DIR",
		},
		WritesClaims: true,
	}
}

func (claude) Root(home string, env Env) string { return rootFrom(env, claudeProfile, home, ".claude") }

func (claude) Places(site Site) []locks.Place {
	state := rootFrom(site.Env, "XDG_STATE_HOME", site.Home, ".local", "state")
	places := []locks.Place{{Dir: filepath.Join(state, "claude", "locks"), Kind: "version lock", Match: suffixed(".lock"), Parse: parseVersionLock}}
	for _, root := range site.Roots {
		places = append(places,
			locks.Place{Dir: filepath.Join(root, "sessions"), Kind: "session marker", Match: claudeMarkerName, Parse: func(c locks.Content) []locks.Claim {
				return one(parseClaudeMarker(c, root, site.Files))
			}},
			locks.Place{Dir: root, Name: "daemon.lock", Kind: "daemon lock", Parse: parseClaudeDaemon})
	}
	for _, dir := range site.Workspaces {
		places = append(places, locks.Place{Dir: filepath.Join(dir, ".claude"), Name: "scheduled_tasks.lock", Kind: "scheduler lock", Sparse: true, Parse: parseSchedulerLock})
	}
	return places
}

func (claude) Recognise(p proc.Program) (Sighting, bool) {
	native := strings.HasSuffix(filepath.Dir(p.Exe), "/claude/versions")
	if p.Base() != "claude" && !native && !runsPackage(p, "@anthropic-ai/claude-code") {
		return Sighting{}, false
	}
	args := p.Args()
	switch {
	case firstArg(args) == "daemon":
		return Sighting{Part: Server}, true
	// The binary doubles as its own search tools, under their names.
	case slices.Contains([]string{"rg", "ugrep", "bfs", "grep", "find"}, filepath.Base(firstArg(p.Argv))),
		strings.Contains(firstArg(p.Argv), " bg-"),
		slices.Contains(claudeCommands, firstArg(args)),
		onlyInforms(args, "-v", "--bg", "--background"):
		return Sighting{Part: Helper}, true
	}
	c := claudeFlags.launch(args)
	c.Headless = claudeFlags.parse(args).has("--print")
	if c.SessionID = uuid(option(args, "--session-id")); !hasFlag(args, "--fork-session") {
		c.SessionID = cmp.Or(c.SessionID, uuid(option(args, "--resume", "-r")))
	}
	return Sighting{Conversation: c}, true
}

// Mark prefers the socket's name to CLAUDE_PID: MCP servers get no CLAUDE_PID, so theirs is an outer session's.
func (claude) Mark(env Env) (Mark, bool) {
	socket := strings.TrimSuffix(filepath.Base(env["CLAUDE_CODE_MESSAGING_SOCKET"]), ".sock")
	mark := Mark{PID: cmp.Or(pidIn(socket), pidIn(env["CLAUDE_PID"])), SessionID: sessionID(env["CLAUDE_CODE_SESSION_ID"])}
	return mark, mark != Mark{}
}

func (a claude) Stopper(c locks.Conversation, _ int, home string) (*Stopper, error) {
	if c.Job == "" {
		return nil, nil
	}
	return &Stopper{
		What: "claude stop " + c.Job, Why: "its supervisor would restart it after a signal",
		Command: &proc.Command{Argv: []string{"claude", "stop", c.Job}, Env: a.profile(c.Root, home)},
	}, nil
}

// profile sets the variable for the default folder too if the account file lies there, as it does only with the variable set.
func (a claude) profile(root, home string) Env {
	if _, err := locks.Stat(filepath.Join(home, ".claude.json")); err != nil && locks.Slurp(filepath.Join(root, ".claude.json")) != nil {
		return Env{claudeProfile: root}
	}
	return profileEnv(claudeProfile, root, a.Root(home, nil))
}

func (a claude) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	transcript := claudeTranscript(c, files, true)
	if transcript == "" {
		return proc.Command{}, neverPrompted("Claude Code", "claude")
	}
	flags, notes := keepClaudeMode(claudeFlags.repeat(c.Flags), transcript)
	return proc.Command{
		Argv: append([]string{"claude", "--resume", c.SessionID}, flags...),
		Dir:  c.Cwd, Env: a.profile(c.Root, home), Notes: notes,
	}, nil
}
