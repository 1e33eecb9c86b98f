package crush

import (
	"path/filepath"
	"testing"

	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

// FuzzCrushRows takes the parts of the last message, and a text for its model and the session's title.
func FuzzCrushRows(f *testing.F) {
	f.Add(`[{"type":"tool_call","data":{"name":"bash","input":"{\"command\":\"make\"}"}}]`, "big")
	f.Add(`[{"type":"finish","data":{"reason":"error","message":"Unauthorized"}},{"type":"text"`, "")
	f.Fuzz(func(t *testing.T, parts, text string) {
		c := someSession(t, "[]")
		agenttest.Execute(t, filepath.Join(c.Cwd, ".crush", "crush.db"),
			`UPDATE messages SET parts = ?1, model = ?2 WHERE role = 'assistant'; UPDATE sessions SET title = ?2`, parts, text)
		s := agents.New(Definition()).Describe(c, agenttest.LookAt(""))
		if agenttest.WantSoundSummary(t, s); s.Activity.Tokens != 942 {
			t.Errorf("its messages hid the session: %+v", s.Activity)
		}
	})
}
