package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

var kilo = product{
	command: "kilo", name: "Kilo", prefix: "KILO",
	helperCommands: slices.Concat(helperCommands, strings.Fields("cloud roll-call profile daemon config worktree")),
	flags: flagTable.With(slices.Concat(flagGroups, []cmdline.Group{
		{Fate: cmdline.PicksSession, Flags: `--cloud-fork`},
		{Fate: cmdline.MakesWorktree, Flags: `--worktree=`},
		{Fate: cmdline.OneOff, Flags: `--share`},
	})...),
}

// KiloDefinition describes Kilo, a fork of OpenCode with the same database. It sets OPENCODE=1 too, which identifies nobody.
func KiloDefinition() agents.Definition {
	d := kilo.definition()
	d.Programs = agents.Programs{Executables: []string{"kilo", ".kilo"}, Packages: []string{"@kilocode/cli"}}
	d.Classify = func(p agents.Process) (agents.Recognition, bool) {
		// A text editor is called kilo too, so that name counts only in a folder where the agent is installed.
		installed := strings.Contains(p.Exe, "kilocode") || strings.Contains(p.Exe, "/.kilo/")
		if filepath.Base(p.Exe) == "kilo" && !installed {
			return agents.Recognition{}, false
		}
		return kilo.classify(p)
	}
	d.Variables.PerProcess = []string{"KILO_RUN_ID", "KILO_PROCESS_ROLE", "KILO_TREE_SITTER_WASM_DIR"}
	return d
}
