package builtin

import (
	"path/filepath"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// t3Definition describes T3 Code's server. The agents that it starts have rows of their own, and its file says
// nothing of them: servers that share a home overwrite it.
func t3Definition() agents.Definition {
	return agents.Definition{
		Name: "t3", Profile: agents.Profile{Variable: "T3CODE_HOME", Default: ".t3"}, Places: t3Places,
		// A process only leads to its profile. The file there tells a server from a one-off command.
		Programs: agents.Programs{Packages: []string{"node_modules/t3"}}, Classify: agents.AlwaysHelper,
	}
}

func t3Places(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		for _, mode := range []string{"userdata", "dev"} {
			places = append(places, locks.Place{Dir: filepath.Join(root, mode), Name: "server-runtime.json", Kind: "server file", Parse: parseT3Server})
		}
	}
	return places
}

func parseT3Server(c locks.Content) []locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Written = locks.Time(doc.Get("startedAt"))
	return []locks.Claim{agents.ServiceClaim(claim, "T3 Code server")}
}
