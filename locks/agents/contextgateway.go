package agents

import (
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// contextGateway is Context-Gateway, a proxy. Its pids are the gateways', never the agents'.
type contextGateway struct{ base }

func (contextGateway) Name() string   { return "context-gateway" }
func (contextGateway) Traits() Traits { return Traits{Programs: []string{"context-gateway"}} }

func (contextGateway) Root(home string, _ Env) string {
	return filepath.Join(home, ".config", "context-gateway")
}

func (contextGateway) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, locks.Place{Dir: root, Name: "instances.json", Kind: "registry entry", Parse: parseGatewayRegistry})
	}
	if site.Temp != "" {
		// The port file beside it stays: plugins take its removal as an order to restore their config.
		places = append(places, locks.Place{Dir: site.Temp, Name: "context-gateway.pid", Kind: "pid file", Sparse: true, Parse: func(c locks.Content) []locks.Claim {
			return one(serviceClaim(locks.TextClaim(c.Text()), "background gateway"))
		}})
	}
	return places
}

func parseGatewayRegistry(c locks.Content) []locks.Claim {
	keep := locks.Removal{Never: "every gateway shares this registry, and prunes it itself"}
	doc := gjson.Parse(c.Text())
	if !gjson.Valid(c.Text()) || !doc.IsArray() && doc.Type != gjson.Null {
		return one(serviceClaim(locks.Claim{Flaw: "the file is not a JSON list of gateways", Removal: keep}, "gateway registry"))
	}
	var claims []locks.Claim
	seen := map[int64]bool{}
	for i, entry := range doc.Array() {
		port := entry.Get("port").Int()
		claim := serviceClaim(locks.PIDClaim(entry.Get("pid")), fmt.Sprintf("%s :%d", entry.Get("agent_name").Str, port))
		claim.Written, claim.Removal = locks.Time(entry.Get("started_at")), keep
		if claim.Entry = fmt.Sprintf("#%d", port); seen[port] {
			claim.Entry += fmt.Sprintf("-%d", i)
		}
		claims, seen[port] = append(claims, claim), true
	}
	return claims
}

func (contextGateway) Recognise(p proc.Program) (Sighting, bool) {
	return Sighting{Part: Helper}, p.Base() == "context-gateway"
}
