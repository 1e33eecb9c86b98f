package agents

import (
	"path/filepath"
	"slices"

	"agentwall/locks"
	"agentwall/proc"
)

// agentCode is the Agent Code desktop app, which has one lock for all its sessions.
type agentCode struct{ base }

var agentCodePrograms = []string{"Agent Code", "agent-code"}

func (agentCode) Name() string   { return "agent-code" }
func (agentCode) Traits() Traits { return Traits{Programs: agentCodePrograms} }

// Root ignores XDG_CONFIG_HOME, as the app does.
func (agentCode) Root(home string, _ Env) string { return filepath.Join(home, ".config", "agent-code") }

func (agentCode) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, locks.Place{Dir: root, Name: "agent-code.process-lock.json", Kind: "process lock", Parse: parseAgentCodeLock})
	}
	return places
}

// parseAgentCodeLock ignores argv0: an app that was moved or updated in place still owns its lock.
func parseAgentCodeLock(c locks.Content) []locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Written, claim.NeverLocked, claim.Activity.Name = locks.Time(doc.Get("startedAt")), true, "Agent Code"
	claim.Removal.Quiescent = true
	return one(claim)
}

func (agentCode) Recognise(p proc.Program) (Sighting, bool) {
	return Sighting{Part: Helper}, slices.Contains(agentCodePrograms, p.Base())
}
