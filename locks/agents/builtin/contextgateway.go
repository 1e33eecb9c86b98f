package builtin

import (
	"fmt"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// contextGatewayDefinition describes Context-Gateway, a proxy. Its pids are the gateways', never the agents'.
func contextGatewayDefinition() agents.Definition {
	return agents.Definition{
		Name: "context-gateway", Profile: agents.Profile{Default: ".config/context-gateway"}, Places: contextGatewayPlaces,
		Programs: agents.Programs{Executables: []string{"context-gateway"}}, Classify: agents.AlwaysHelper,
	}
}

func contextGatewayPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, locks.Place{Dir: root, Name: "instances.json", Kind: "registry entry", Parse: parseGatewayRegistry})
	}
	if site.Temp != "" {
		// The port file beside it stays: plugins take its removal as an order to restore their config.
		places = append(places, locks.Place{Dir: site.Temp, Name: "context-gateway.pid", Kind: "pid file", Sparse: true, Parse: func(c locks.Content) []locks.Claim {
			return []locks.Claim{agents.ServiceClaim(locks.TextClaim(c.Text()), "background gateway")}
		}})
	}
	return places
}

func parseGatewayRegistry(c locks.Content) []locks.Claim {
	keep := locks.Removal{Never: "every gateway shares this registry, and prunes it itself"}
	doc := gjson.Parse(c.Text())
	if !gjson.Valid(c.Text()) || !doc.IsArray() && doc.Type != gjson.Null {
		return []locks.Claim{agents.ServiceClaim(locks.Claim{Flaw: "the file is not a JSON list of gateways", Removal: keep}, "gateway registry")}
	}
	var claims []locks.Claim
	seen := map[int64]bool{}
	for i, entry := range doc.Array() {
		port := entry.Get("port").Int()
		name := locks.Excerpt(fmt.Sprintf("%s :%d", entry.Get("agent_name").Str, port))
		claim := agents.ServiceClaim(locks.PIDClaim(entry.Get("pid")), name)
		claim.Written, claim.Removal = locks.Time(entry.Get("started_at")), keep
		claim.Entry = fmt.Sprintf("#%d", port)
		if seen[port] {
			claim.Entry += fmt.Sprintf("-%d", i)
		}
		claims, seen[port] = append(claims, claim), true
	}
	return claims
}
