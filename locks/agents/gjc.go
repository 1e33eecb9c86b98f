package agents

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"

	"agentwall/locks"
	"agentwall/proc"
)

// gjc is gajae-code. Its own list and inspect commands start a broker, so only its files are read.
type gjc struct {
	base
	memory *gjcMemory
}

const (
	gjcProfile = "GJC_CODING_AGENT_DIR"
	// gjcReadiness is the longest start-up, in milliseconds, that every version allows.
	gjcReadiness = 60_000
)

var gjcSettings = []string{gjcProfile, "PI_CODING_AGENT_DIR", "GJC_CONFIG_DIR", "PI_CONFIG_DIR"}

func newGjc() gjc {
	return gjc{memory: &gjcMemory{indexes: map[string]gjcIndex{}, transcripts: map[string]string{}}}
}

func (gjc) Name() string { return "gjc" }

func (gjc) Traits() Traits {
	return Traits{Resumes: true, Programs: []string{"gjc"}, Settings: gjcSettings, Marks: []string{"GJC_SESSION_ID"}, WritesClaims: true}
}

func (gjc) Root(home string, env Env) string {
	config := cmp.Or(env["GJC_CONFIG_DIR"], env["PI_CONFIG_DIR"], ".gjc")
	return cmp.Or(folder(env[gjcProfile]), folder(env["PI_CODING_AGENT_DIR"]), filepath.Join(cmp.Or(folder(config), filepath.Join(home, config)), "agent"))
}

func (a gjc) Places(site Site) []locks.Place {
	var places []locks.Place
	workspaces := site.Workspaces
	for _, root := range site.Roots {
		places = append(places, locks.Place{Dir: filepath.Join(root, "sdk"), Name: "broker.json", Kind: "broker file", Parse: parseGjcBroker})
		for _, dir := range a.memory.workspaces(root) {
			if site.reaches(dir) {
				workspaces = append(workspaces[:len(workspaces):len(workspaces)], dir)
			}
		}
	}
	for _, workspace := range workspaces {
		parse := func(c locks.Content) []locks.Claim {
			claim := parseGjcMarker(c)
			claim.Conversation.Cwd, claim.Conversation.Root = workspace, a.profileOf(claim.Conversation.SessionID, site)
			return one(claim)
		}
		for _, dir := range []string{gjcMarkers(workspace), filepath.Join(workspace, ".gjc", "state", "chat", "sdk")} {
			places = append(places, locks.Place{Dir: dir, Kind: "gjc marker", Sparse: true, Match: gjcMarkerName, Parse: parse})
		}
	}
	return places
}

// profileOf finds a session's profile, which no marker names.
func (a gjc) profileOf(id string, site Site) string {
	for _, root := range site.Roots {
		if len(site.Roots) == 1 || gjcTranscript(root, id, site.Files) != "" {
			return root
		}
	}
	return a.Root(site.Home, site.Env)
}

func (gjc) Recognise(p proc.Program) (Sighting, bool) {
	entry := strings.TrimSuffix(filepath.Base(p.Script), filepath.Ext(p.Script))
	packaged := runsPackage(p, "gajae-code") || runsPackage(p, "@gajae-code")
	if p.Base() != "gjc" && (!packaged || entry != "cli" && entry != "gjc") {
		return Sighting{}, false
	}
	args := p.Args()
	switch command := strings.Join(args[:min(3, len(args))], " ") + " "; {
	case strings.HasPrefix(command, "sdk session-host-internal "):
		// Only a host's variable is its own. Any other gjc has inherited it.
		return Sighting{Conversation: locks.Conversation{SessionID: sessionID(p.Env["GJC_SESSION_ID"])}}, true
	case strings.HasPrefix(command, "sdk broker-internal "), command == "sdk broker run ":
		return Sighting{Part: Server}, true
	case firstArg(args) == "sdk", onlyInforms(args):
		return Sighting{Part: Helper}, true
	}
	return Sighting{Conversation: gjcLaunch(args)}, true
}

// gjcLaunch keeps no flag, since the broker that resumes a session takes none.
func gjcLaunch(args []string) locks.Conversation {
	given := gjcFlags.parse(args)
	kept, omitted := gjcFlags.sift(given)
	for _, f := range kept {
		omitted = append(omitted, locks.Omission{What: f.name, Why: "gjc's broker takes no flags for a session that it resumes", Blocks: true})
	}
	return locks.Conversation{Headless: given.has("--print"), CommandLine: &locks.CommandLine{Omitted: omitted}}
}

func (gjc) Mark(env Env) (Mark, bool) {
	id := sessionID(env["GJC_SESSION_ID"])
	return Mark{SessionID: id}, id != ""
}

func (a gjc) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	transcript := gjcTranscript(c.Root, c.SessionID, files)
	if transcript == "" {
		return proc.Command{}, &Obstacle{
			Reason: "gjc has no transcript of it in " + c.Root,
			Hint:   "if it ran under another profile, set " + gjcProfile + "; an ephemeral session cannot come back",
		}
	}
	input, err := json.Marshal(struct {
		ID        string `json:"sessionId"`
		Path      string `json:"sessionPath"`
		Cwd       string `json:"cwd"`
		Readiness int    `json:"readinessTimeoutMs"`
	}{c.SessionID, transcript, c.Cwd, gjcReadiness})
	env := profileEnv(gjcProfile, c.Root, a.Root(home, nil))
	if env[gjcProfile] == "" {
		for _, name := range gjcSettings {
			env[name] = ""
		}
	}
	// The broker answers a key that it has seen with the old result, so each attempt has a new one.
	return proc.Command{
		Argv: []string{"gjc", "sdk", "session", "raw", "global", "--op", "session.resume", "--idempotency-key", rand.Text(), "--json-input", string(input)},
		Dir:  c.Cwd, Env: env, Returns: true,
	}, err
}
