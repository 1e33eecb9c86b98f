// Package droid defines Factory's agent Droid.
package droid

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// Definition describes Droid. It writes no claim, so a process is tied to a session by its arguments
// or by when the session was written.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "droid", Root: findRoot, Settings: []string{factoryHome.Variable, "BUN_BE_BUN"},
		Programs: agents.Programs{Executables: []string{"droid"}}, Classify: classify,
		Marks:    agents.Marks{Presence: "FACTORY_EXEC_TARGET_AUTONOMY"},
		Describe: describe, Find: find, WrittenSince: store.WrittenSince, Usage: usage,
		Calls:  func(root string, since time.Time) []agents.Call { return store.Calls(sessionsOf(root), since) },
		Resume: resume, Flags: flagTable,
		Variables: agents.Variables{
			Own: []string{"FACTORY_", "DROID_"},
			PerProcess: []string{
				"DROID_PARENT_SESSION_ID", "DROID_PROJECT_DIR", "DROID_SANDBOXED", "DROID_WHOLE_PROCESS_", "FACTORY_PROJECT_DIR",
				"FACTORY_JETBRAINS_MCP_PORT", "FACTORY_VSCODE_MCP_PORT",
			},
		},
	}
}

// factoryHome is the folder that holds the profile.
var factoryHome = agents.Profile{Variable: "FACTORY_HOME_OVERRIDE"}

func findRoot(home string, env agents.Vars) string {
	return filepath.Join(env.Folder(factoryHome.Variable, home), ".factory")
}

var helperCommands = strings.Fields("search find update mcp plugin computer doctor help")

func classify(p agents.Process) (agents.Recognition, bool) {
	args, table := p.Args(), flagTable
	table.Commands = slices.Concat(helperCommands, flagTable.Commands, []string{"daemon"})
	command := cmdline.First(table.Parse(args).Commands)
	switch {
	case p.Env.Get("BUN_BE_BUN") != "", slices.Contains(helperCommands, command), cmdline.OnlyInforms(args, "-v", "--list-tools"):
		return agents.Recognition{Part: agents.Helper}, true
	case command == "daemon":
		return agents.Recognition{Part: agents.Server}, true
	case command == "exec":
		table = ExecFlags
	default:
		table = flagTable
	}
	c, given := table.Launch(args), table.Parse(args)
	c.Headless = command == "exec"
	if !given.Has("--fork") {
		c.SessionID = agents.AsUUID(cmp.Or(given.Value("--session-id", "--resume"), cmdline.Option(args, "resume")))
	}
	return agents.Recognition{Conversation: c}, true
}

// resume opens the session on Droid's screen, since `droid exec` goes on with one only if it is given a prompt.
func resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	if pathOf(c.Root, c.SessionID, files) == "" {
		return proc.Command{}, agents.NeverPrompted("Droid", "droid")
	}
	command := proc.Command{
		Argv: flagTable.Resume(c, "droid", "--resume", c.SessionID),
		Dir:  c.Cwd, Env: factoryHome.Env(filepath.Dir(c.Root), home),
	}
	if c.Headless {
		command.Notes = []string{"it ran with `droid exec`, and comes back on Droid's own screen, which needs a Factory login"}
	}
	return command, nil
}
