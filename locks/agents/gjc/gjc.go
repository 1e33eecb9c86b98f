// Package gjc defines the agent gajae-code.
package gjc

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/locks/agents/pi"
	"agentwall/proc"
)

// Definition describes gajae-code. Its own list and inspect commands start a broker, so only its files are read.
func Definition() agents.Definition {
	m := &cache{indexes: map[string]workspaceIndex{}, transcripts: map[string]string{}}
	return agents.Definition{
		Name: "gjc", Root: findRoot, Settings: settings,
		Places: m.places, WritesClaims: true,
		Programs: agents.Programs{Executables: []string{"gjc"}, Packages: []string{"gajae-code", "@gajae-code"}},
		Classify: classify,
		Marks:    agents.Marks{SessionID: sessionVariable},
		Describe: m.describe, Find: pi.Find, Usage: agents.Usage{Records: usageRecords, Read: pi.Usage.Read},
		Resume: resume, Failure: lastFailure, Flags: flagTable,
	}
}

const (
	profileVariable = "GJC_CODING_AGENT_DIR"
	sessionVariable = "GJC_SESSION_ID"
	// readiness is the longest start-up, in milliseconds, that every version allows.
	readiness = 60_000
)

var settings = []string{profileVariable, "PI_CODING_AGENT_DIR", "GJC_CONFIG_DIR", "PI_CONFIG_DIR"}

func findRoot(home string, env agents.Vars) string {
	config := cmp.Or(env.Get("GJC_CONFIG_DIR"), env.Get("PI_CONFIG_DIR"), ".gjc")
	standard := filepath.Join(cmp.Or(agents.AsFolder(config), filepath.Join(home, config)), "agent")
	return env.Folder(profileVariable, env.Folder("PI_CODING_AGENT_DIR", standard))
}

func (m *cache) places(site agents.Search) []locks.Place {
	var places []locks.Place
	workspaces := site.Workspaces
	for _, root := range site.Roots {
		places = append(places, locks.Place{Dir: filepath.Join(root, "sdk"), Name: "broker.json", Kind: "broker file", Parse: parseBroker})
		for _, dir := range m.workspaces(root) {
			if site.Reaches(dir) {
				workspaces = append(workspaces[:len(workspaces):len(workspaces)], dir)
			}
		}
	}
	for _, workspace := range workspaces {
		parse := func(c locks.Content) []locks.Claim {
			claim := parseMarker(c)
			claim.Conversation.Cwd, claim.Conversation.Root = workspace, profileOf(claim.Conversation.SessionID, site)
			return []locks.Claim{claim}
		}
		for _, dir := range []string{markerFolder(workspace), filepath.Join(workspace, ".gjc", "state", "chat", "sdk")} {
			places = append(places, locks.Place{Dir: dir, Kind: "gjc marker", Sparse: true, Match: isMarkerName, Parse: parse})
		}
	}
	return places
}

// profileOf finds a session's profile, which no marker names.
func profileOf(id string, site agents.Search) string {
	for _, root := range site.Roots {
		if len(site.Roots) == 1 || findTranscript(root, id, site.Files) != "" {
			return root
		}
	}
	return findRoot(site.Home, site.Env)
}

func classify(p agents.Process) (agents.Recognition, bool) {
	entry := strings.TrimSuffix(filepath.Base(p.Script), filepath.Ext(p.Script))
	if p.Interpreted() && entry != "cli" && entry != "gjc" {
		return agents.Recognition{}, false
	}
	args := p.Args()
	switch command := strings.Join(args[:min(3, len(args))], " ") + " "; {
	case strings.HasPrefix(command, "sdk session-host-internal "):
		// Only a host's variable is its own. Any other gjc has inherited it.
		return agents.Recognition{Conversation: locks.Conversation{SessionID: agents.AsSessionID(p.Env.Get(sessionVariable))}}, true
	case strings.HasPrefix(command, "sdk broker-internal "), command == "sdk broker run ":
		return agents.Recognition{Part: agents.Server}, true
	case cmdline.First(args) == "sdk", cmdline.OnlyInforms(args):
		return agents.Recognition{Part: agents.Helper}, true
	}
	return agents.Recognition{Conversation: launch(args)}, true
}

// launch keeps no flag, since the broker that resumes a session takes none.
func launch(args []string) locks.Conversation {
	given := flagTable.Parse(args)
	kept, omitted := flagTable.Sift(given)
	for _, f := range kept {
		omitted = append(omitted, locks.Omission{What: f.Name, Why: "gjc's broker takes no flags for a session that it resumes", Blocks: true})
	}
	return locks.Conversation{Headless: given.Has("--print"), CommandLine: &locks.CommandLine{Omitted: omitted}}
}

func resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	transcript := findTranscript(c.Root, c.SessionID, files)
	if transcript == "" {
		return proc.Command{}, &agents.Obstacle{
			Reason: "gjc has no transcript of it in " + c.Root,
			Hint:   "if it ran under another profile, set " + profileVariable + "; an ephemeral session cannot come back",
		}
	}
	input, err := json.Marshal(struct {
		ID        string `json:"sessionId"`
		Path      string `json:"sessionPath"`
		Cwd       string `json:"cwd"`
		Readiness int    `json:"readinessTimeoutMs"`
	}{c.SessionID, transcript, c.Cwd, readiness})
	env := agents.Profile{Variable: profileVariable, Default: ".gjc/agent"}.Env(c.Root, home)
	if env[profileVariable] == "" {
		for _, name := range settings {
			env[name] = ""
		}
	}
	// The broker answers a key that it has seen with the old result, so each attempt has a new one.
	return proc.Command{
		Argv: []string{
			"gjc", "sdk", "session", "raw", "global", "--op", "session.resume",
			"--idempotency-key", rand.Text(), "--json-input", string(input),
		},
		Dir: c.Cwd, Env: env, Returns: true,
	}, err
}

// flagTable has only the flags that pick a session or carry a prompt. Every other flag counts as unknown.
var flagTable = cmdline.Table{}.With(
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--continue,-c --resume,-r=?`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--print,-p`},
)
