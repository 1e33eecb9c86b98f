package builtin

import (
	"agentwall/locks"
	"agentwall/locks/agents"
)

// agentCodeDefinition describes the Agent Code desktop app, which has one lock for all its sessions.
func agentCodeDefinition() agents.Definition {
	return agents.Definition{
		// The app ignores XDG_CONFIG_HOME.
		Name: "agent-code", Profile: agents.Profile{Default: ".config/agent-code"}, Places: agentCodePlaces,
		Programs: agents.Programs{Executables: []string{"Agent Code", "agent-code"}}, Classify: agents.AlwaysHelper,
	}
}

func agentCodePlaces(site agents.Search) []locks.Place {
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
	return []locks.Claim{claim}
}
