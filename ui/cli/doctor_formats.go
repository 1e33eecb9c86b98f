package cli

import (
	"fmt"
	"slices"

	"agentwall/model/rows"
)

// formatFindings names each version and field of an agent's files that we do not know, once.
func formatFindings(view *rows.Result) (findings []finding) {
	for c := range view.EachClaim() {
		if c.Unfamiliar == "" {
			continue
		}
		effect := "that field is not relied on"
		if c.Newer {
			effect = "such a file is never stale and never reaped"
		}
		f := finding{"format", false, fmt.Sprintf("%s's %s: %s; %s, and a newer agentwall may know it", c.Agent, c.Kind, c.Unfamiliar, effect)}
		if !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	return findings
}
