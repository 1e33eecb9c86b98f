// Package openclaw defines the agent OpenClaw.
package openclaw

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// Definition describes OpenClaw. Its gateway runs all its conversations, and they live and die with it, so the
// gateway is the session. It holds one lock for its state and one for its config, and removes both at a clean exit.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "openclaw", Profile: agents.Profile{Variable: "OPENCLAW_STATE_DIR", Default: ".openclaw"},
		Places: listPlaces, WritesClaims: true,
		Programs: agents.Programs{Packages: []string{"node_modules/openclaw"}, Interpreted: func(p proc.Program) bool {
			return slices.Contains([]string{"openclaw", gatewayTitle}, title(p))
		}},
		Classify: classify, Marks: agents.Marks{Presence: "OPENCLAW_SHELL=exec"},
		Describe: describe, WhyNoResume: whyNoResume,
	}
}

const gatewayTitle = "openclaw-gateway"

// title is what OpenClaw puts in place of its arguments.
func title(p proc.Program) string { return strings.TrimSpace(cmdline.First(p.Argv)) }

func classify(p agents.Process) (agents.Recognition, bool) {
	if title(p.Program) == gatewayTitle {
		return agents.Recognition{}, true
	}
	return agents.Recognition{Part: agents.Helper}, true
}

func whyNoResume(locks.Conversation) *agents.Obstacle {
	return &agents.Obstacle{
		Reason: "a gateway hides the flags that it was started with, such as its address and its authentication",
		Hint:   "start it again as you did before, or with `openclaw gateway start` if it is a service; its conversations are kept",
	}
}

func listPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	add := func(temp, root string) {
		places = append(places, locks.Place{
			Dir: filepath.Join(temp, "openclaw-"+strconv.Itoa(site.UID)), Kind: "gateway lock",
			Match: func(name string) bool { return strings.HasPrefix(name, "gateway.") && strings.HasSuffix(name, ".lock") },
			Parse: func(c locks.Content) []locks.Claim { return []locks.Claim{parseLock(c, root, runtime.GOOS)} },
		})
	}
	for _, root := range site.Roots {
		add(filepath.Join(root, "tmp"), root)
	}
	if site.Temp != "" { // where older builds keep them
		add(site.Temp, "")
	}
	return places
}

// parseLock reads a lock that lies in a state folder, or with no root one that names its own.
func parseLock(c locks.Content, root, system string) locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Written, claim.Start = locks.Time(doc.Get("createdAt")), locks.StartOf(doc.Get("startTime"))
	// Where Linux has ticks, macOS has the seconds since 1970.
	if system == "darwin" && claim.Start.Kind == locks.StartTicks {
		claim.Start.Kind = locks.StartClock
	}
	root = cmp.Or(root, agents.AsFolder(doc.Get("stateDir").Str), agents.AsFolder(filepath.Dir(doc.Get("configPath").Str)))
	// A one-off command, such as `openclaw doctor`, takes the same locks under a role of its own.
	if role := cmp.Or(doc.Get("role").Str, "gateway"); role != "gateway" || root == "" || claim.Flaw != "" {
		return agents.ServiceClaim(claim, "openclaw "+strings.TrimSuffix(c.Name(), ".lock"))
	}
	claim.NeverLocked, claim.Activity.Name = true, "openclaw gateway"
	if port := doc.Get("port").Int(); port > 0 {
		claim.Activity.Name += fmt.Sprint(" :", port)
	}
	claim.Conversation = locks.Conversation{SessionID: gatewayID(root), Root: root}
	return claim
}

// gatewayID stays the same across restarts. A state folder has one gateway at a time.
func gatewayID(root string) string {
	digest := sha256.Sum256([]byte(root))
	return fmt.Sprintf("gateway-%x", digest[:4])
}
