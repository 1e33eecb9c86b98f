//go:build realagents

package realagents

func init() {
	unmarked := map[step]limit{stepKill: {
		why:   "Its children carry no id, so one that detached itself before agentwall saw it is not found.",
		reads: readings[stepKill], missesDetached: true,
	}}
	for version, limits := range map[string]map[step]limit{"2.0.76": unmarked, "2.1.50": unmarked, "2.1.112": unmarked, "2.1.200": nil} {
		s := subject{
			kind: claude, variant: version, folder: "claude-" + version, optional: version != "2.0.76",
			quit: "/exit", limits: limits,
		}
		// The hint below the prompt gives way to notices.
		s.ready += `|^[>❯]\x{a0}?$`
		if s.version = version; version != "2.1.200" {
			s.link = "" // these are scripts, with no binary to put in place
		}
		enrol(s)
	}
}
