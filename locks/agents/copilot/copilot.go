// Package copilot defines the GitHub Copilot CLI.
package copilot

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

// Definition describes the GitHub Copilot CLI.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "copilot", Profile: profile,
		Places: listPlaces, WritesClaims: true,
		Programs: agents.Programs{Executables: []string{"copilot"}, Packages: []string{"@github/copilot"}},
		Classify: classify,
		Marks:    agents.Marks{PID: "COPILOT_LOADER_PID", SessionID: "COPILOT_AGENT_SESSION_ID", Others: []string{"COPILOT_CLI"}},
		Describe: describe, Find: find, Calls: listCalls, Usage: usage,
		Resume: resume, Flags: flagTable, Control: control,
		Variables: agents.Variables{
			Own:        []string{"COPILOT_"},
			PerProcess: []string{"COPILOT_LOADER_PID", "COPILOT_CLI_BINARY_VERSION", "COPILOT_CLI_RESOLVED_DIST_DIR"},
			UsesSecret: func(_ locks.Conversation, name string) bool {
				return agents.StartsWithAny(name, []string{"COPILOT_", "GH_TOKEN", "GITHUB_TOKEN"})
			},
		},
	}
}

var profile = agents.Profile{Variable: "COPILOT_HOME", Default: ".copilot"}

var helperCommands = strings.Fields(`app login help init config update version workflow sessions memories plugin mcp skill
	instruction lsp sandbox completion`)

// listPlaces leaves out the package cache, whose inuse files look the same and are no sessions.
func listPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		state := filepath.Join(root, "session-state")
		places = append(places, locks.Place{Dir: state, Match: agents.ValidID}, agents.IDEPlace(filepath.Join(root, "ide"), "pid"))
		ids, _ := site.Files.List(state)
		for _, id := range ids {
			if agents.ValidID(id) {
				places = append(places, locks.Place{
					Dir: filepath.Join(state, id), Kind: "session lock", Sparse: true, Match: isLockName,
					Parse: func(c locks.Content) []locks.Claim { return []locks.Claim{parseLock(c, root, id)} },
				})
			}
		}
	}
	return places
}

func isLockName(name string) bool {
	return strings.HasPrefix(name, "inuse.") && strings.HasSuffix(name, ".lock")
}

func parseLock(c locks.Content, root, id string) locks.Claim {
	claim, stem := locks.TextClaim(c.Text()), strings.TrimSuffix(c.Name(), ".lock")
	claim.NamePID, claim.HoldFile = agents.AsPID(strings.TrimPrefix(stem, "inuse.")), stem+".hold"
	claim.Removal.Companions = []string{filepath.Join(filepath.Dir(c.Path), claim.HoldFile)}
	claim.Conversation = locks.Conversation{SessionID: id, Root: root}
	return claim
}

// classify wants a second sign, since AWS has a copilot too.
func classify(p agents.Process) (agents.Recognition, bool) {
	args := p.Args()
	id := cmp.Or(agents.AsUUID(cmdline.Option(args, "--resume", "-r")), agents.AsUUID(cmdline.Option(args, "--session-id")))
	packaged := strings.Contains(p.Exe, "/@github/copilot-") || strings.Contains(p.Exe, "/copilot-cli/") ||
		strings.Contains(p.Exe, "-github-copilot-cli-")
	if native := p.Base() == "copilot" && (packaged || id != ""); !native {
		return agents.Recognition{Part: agents.Helper}, p.Interpreted()
	}
	switch {
	case slices.Contains(helperCommands, cmdline.First(args)) || cmdline.OnlyInforms(args, "-v"):
		return agents.Recognition{Part: agents.Helper}, true
	// A server owns what its locks say, and nothing besides.
	case cmdline.Has(args, "--acp", "--server", "--headless"):
		return agents.Recognition{Part: agents.Helper, Conversation: locks.Conversation{Headless: true}}, true
	}
	c := flagTable.Launch(args)
	c.SessionID, c.Headless = id, cmdline.Has(args, "-p", "--prompt")
	return agents.Recognition{Conversation: c}, true
}

func resume(c locks.Conversation, home string, _ *locks.Reader) (proc.Command, error) {
	if _, err := locks.Stat(filepath.Join(c.Root, "session-state", c.SessionID, "events.jsonl")); err != nil {
		return proc.Command{}, agents.NeverPrompted("Copilot", "copilot")
	}
	return proc.Command{
		Argv: flagTable.Resume(c, "copilot", "--resume="+c.SessionID),
		Dir:  c.Cwd, Env: profile.Env(c.Root, home), Silent: true,
	}, nil
}
