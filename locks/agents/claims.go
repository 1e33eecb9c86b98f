package agents

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// IDEPlace is a folder of editors' locks, in JSON or as a bare pid. A number in the name is a port.
func IDEPlace(dir, pidKey string) locks.Place {
	return locks.Place{Dir: dir, Kind: "IDE lock", Match: Suffixed(".lock"), Parse: func(c locks.Content) []locks.Claim {
		claim, doc := locks.TextClaim(c.Text()), gjson.Result{}
		if strings.HasPrefix(strings.TrimSpace(c.Text()), "{") {
			claim, doc = locks.JSONClaim(c, pidKey)
		}
		if doc.Get("runningInWindows").Bool() {
			claim.Origin.OS = "windows"
		}
		claim.Role, claim.NeverLocked = locks.Editor, true
		claim.Conversation.Cwd = AsFolder(cmp.Or(doc.Get("workspaceFolders.0").Str, doc.Get("workspacePath").Str))
		claim.Activity.Name = locks.Excerpt(cmp.Or(doc.Get("ideName").Str, "editor") + " " + strings.TrimSuffix(c.Name(), ".lock"))
		return []locks.Claim{claim}
	}}
}

// ServiceClaim marks a claim as belonging to a daemon that takes no kernel lock.
func ServiceClaim(claim locks.Claim, name string) locks.Claim {
	claim.Role, claim.NeverLocked, claim.Activity.Name = locks.Daemon, true, name
	return claim
}
