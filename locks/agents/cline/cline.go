// Package cline defines the Cline CLI.
package cline

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

// Definition describes the Cline CLI. The first Cline runs its session itself and starts a hub, which runs those of every
// later one. Either way, the owner is the process in the terminal, which has the flags and answers the approvals.
// The profile is Cline's data folder.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "cline", Root: findRoot, Settings: []string{"CLINE_DIR", dataFolder.Variable, "BUN_BE_BUN"},
		Programs: agents.Programs{Executables: []string{"cline", ".cline"}, Packages: []string{"node_modules/cline"}},
		Classify: classify,
		// The hub hands its tools the environment of the terminal that started it, which says nothing of their session.
		Marks:    agents.Marks{Presence: "CLINE_CONNECTOR_CLI_LAUNCH", Unless: "CLINE_NO_INTERACTIVE"},
		Describe: describe, Find: find, WrittenSince: openedSince, Usage: usage,
		Resume: resume, Flags: flagTable,
		Variables: agents.Variables{Own: []string{"CLINE_"}, PerProcess: []string{"CLINE_WRAPPER_PATH", "CLINE_CONNECTOR_CLI_LAUNCH"}},
	}
}

var dataFolder = agents.Profile{Variable: "CLINE_DATA_DIR", Default: ".cline/data"}

var helperCommands = strings.Fields("auth config plugin skill connect mcp doctor history h hook schedule hub update version kanban")

func findRoot(home string, env agents.Vars) string {
	return env.Folder(dataFolder.Variable, filepath.Join(env.Folder("CLINE_DIR", filepath.Join(home, ".cline")), "data"))
}

func classify(p agents.Process) (agents.Recognition, bool) {
	args := spelledOut(p.Args())
	table := flagTable
	table.Commands = helperCommands
	given := table.Parse(args)
	switch {
	case p.Interpreted():
		return agents.Recognition{Part: agents.Helper, LeavesNoMark: true}, true
	case p.Env.Get("BUN_BE_BUN") != "":
		return agents.Recognition{Part: agents.Helper}, true
	case cmdline.First(args) == "--cline-hub-daemon":
		return agents.Recognition{Part: agents.Server, LeavesNoMark: true}, true
	case len(given.Commands) > 0, given.Has("--help", "--version", "--update", "--kanban", "--zen"):
		return agents.Recognition{Part: agents.Helper}, true
	case given.Has("--acp"):
		return agents.Recognition{Part: agents.Server, Private: true}, true
	}
	c := flagTable.Launch(args)
	c.SessionID, c.Root = agents.AsSessionID(given.Value("--id")), agents.AsFolder(given.Value("--data-dir"))
	if config := agents.AsFolder(given.Value("--config")); config != "" && c.Root == "" && p.Env.Get(dataFolder.Variable) == "" {
		c.Root = filepath.Join(config, "data")
	}
	c.Cwd = agents.AsFolder(given.Value("--cwd"))
	hasPrompt := slices.ContainsFunc(c.CommandLine.Omitted, func(o locks.Omission) bool { return o.What == "the prompt" })
	c.Headless = (hasPrompt || given.Has("--json")) && !given.Has("--tui", "--id")
	return agents.Recognition{Conversation: c}, true
}

func find(root, prefix string, files *locks.Reader) (found []locks.Conversation) {
	names, _ := files.List(filepath.Join(root, "sessions"))
	for _, id := range names {
		if !strings.HasPrefix(id, prefix) || !agents.ValidID(id) {
			continue
		}
		if manifest := readManifest(root, id); manifest.IsObject() {
			found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: agents.AsFolder(manifest.Get("cwd").Str)})
		}
	}
	return found
}
