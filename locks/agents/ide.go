package agents

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// idePlace is a folder of editors' locks, in JSON or as a bare pid. A number in the name is a port.
func idePlace(dir, pidKey string) locks.Place {
	return locks.Place{Dir: dir, Kind: "IDE lock", Match: suffixed(".lock"), Parse: func(c locks.Content) []locks.Claim {
		claim, doc := locks.TextClaim(c.Text()), gjson.Result{}
		if strings.HasPrefix(strings.TrimSpace(c.Text()), "{") {
			claim, doc = locks.JSONClaim(c, pidKey)
		}
		if doc.Get("runningInWindows").Bool() {
			claim.Origin.OS = "windows"
		}
		claim.Role, claim.NeverLocked = locks.Editor, true
		claim.Conversation.Cwd = folder(cmp.Or(doc.Get("workspaceFolders.0").Str, doc.Get("workspacePath").Str))
		claim.Activity.Name = locks.Excerpt(cmp.Or(doc.Get("ideName").Str, "editor") + " " + strings.TrimSuffix(c.Name(), ".lock"))
		return one(claim)
	}}
}
