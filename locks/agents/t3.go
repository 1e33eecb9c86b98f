package agents

import (
	"path/filepath"

	"agentwall/locks"
	"agentwall/proc"
)

// t3 is T3 Code's server. The agents that it starts have rows of their own, and its file says
// nothing of them: servers that share a home overwrite it.
type t3 struct{ base }

func (t3) Name() string                     { return "t3" }
func (t3) Traits() Traits                   { return Traits{Settings: []string{"T3CODE_HOME"}} }
func (t3) Root(home string, env Env) string { return rootFrom(env, "T3CODE_HOME", home, ".t3") }

func (t3) Places(site Site) []locks.Place {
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
	return one(serviceClaim(claim, "T3 Code server"))
}

// Recognise finds the profile of a running server. Only the file tells that from a one-off command.
func (t3) Recognise(p proc.Program) (Sighting, bool) {
	return Sighting{Part: Helper}, runsPackage(p, "node_modules/t3")
}
