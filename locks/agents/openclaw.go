package agents

import (
	"path/filepath"
	"strconv"
	"strings"

	"agentwall/locks"
	"agentwall/proc"
)

// openClaw is OpenClaw's gateway, which holds one lock for its state and one for its config.
type openClaw struct{ base }

const openClawProfile = "OPENCLAW_STATE_DIR"

func (openClaw) Name() string   { return "openclaw" }
func (openClaw) Traits() Traits { return Traits{Settings: []string{openClawProfile}} }

func (openClaw) Root(home string, env Env) string {
	return rootFrom(env, openClawProfile, home, ".openclaw")
}

func (openClaw) Places(site Site) []locks.Place {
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
	return one(serviceClaim(claim, "openclaw "+strings.TrimSuffix(c.Name(), ".lock")))
}

// Recognise goes by the title, which replaces the arguments.
func (openClaw) Recognise(p proc.Program) (Sighting, bool) {
	title := strings.TrimSpace(firstArg(p.Argv))
	if p.Interpreted() && title == "openclaw-gateway" {
		return Sighting{Part: Server}, true
	}
	return Sighting{Part: Helper}, p.Interpreted() && title == "openclaw" || runsPackage(p, "node_modules/openclaw")
}
