package builtin

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// openClawDefinition describes OpenClaw's gateway, which holds one lock for its state and one for its config.
func openClawDefinition() agents.Definition {
	return agents.Definition{
		Name: "openclaw", Profile: agents.Profile{Variable: "OPENCLAW_STATE_DIR", Default: ".openclaw"}, Places: openClawPlaces,
		// The process title replaces the arguments.
		Programs: agents.Programs{Packages: []string{"node_modules/openclaw"}, Interpreted: func(p proc.Program) bool {
			return slices.Contains([]string{"openclaw", "openclaw-gateway"}, strings.TrimSpace(cmdline.First(p.Argv)))
		}},
		Classify: func(p agents.Process) (agents.Recognition, bool) {
			if strings.TrimSpace(cmdline.First(p.Argv)) == "openclaw-gateway" {
				return agents.Recognition{Part: agents.Server}, true
			}
			return agents.Recognition{Part: agents.Helper}, true
		},
	}
}

func openClawPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	add := func(temp string) {
		places = append(places, locks.Place{
			Dir: filepath.Join(temp, "openclaw-"+strconv.Itoa(site.UID)), Kind: "gateway lock", Parse: parseOpenClawLock,
			Match: func(name string) bool { return strings.HasPrefix(name, "gateway.") && strings.HasSuffix(name, ".lock") },
		})
	}
	for _, root := range site.Roots {
		add(filepath.Join(root, "tmp"))
	}
	if site.Temp != "" { // where older builds keep them
		add(site.Temp)
	}
	return places
}

func parseOpenClawLock(c locks.Content) []locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Written, claim.Start = locks.Time(doc.Get("createdAt")), locks.StartOf(doc.Get("startTime"))
	return []locks.Claim{agents.ServiceClaim(claim, "openclaw "+strings.TrimSuffix(c.Name(), ".lock"))}
}
