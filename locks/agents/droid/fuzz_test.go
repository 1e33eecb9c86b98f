package droid

import (
	"testing"

	"agentwall/locks/agents/agenttest"
)

func FuzzDroidUsage(f *testing.F) {
	agenttest.FuzzUsage(f, usage, "sessions/-p/"+agenttest.SomeID+settingsEnding,
		[]string{`{"model":"big","tokenUsage":{"inputTokens":100,"outputTokens":25,"cacheReadTokens":20}}`})
}
