package copilot

import (
	"path/filepath"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func TestCopilotEvents(t *testing.T) {
	const asked = `{"type":"assistant.turn_start"}
{"type":"session.usage_record","data":{"usage":{"model":"m","inputTokens":5,"maxPromptTokens":10}}}
{"type":"tool.execution_start","data":{"toolCallId":"c","toolName":"bash","arguments":{"command":"make"}}}
{"type":"permission.requested","data":{"requestId":"r"}}`
	for tail, want := range map[string]string{
		"": "waiting|allow make?|fix: it|m 5/10",
		`{"type":"permission.completed","data":{"requestId":"r"}}`: "working|make|fix: it|m 5/10",
		`{"type":"assistant.turn_end"}`:                            "idle||fix: it|m 5/10",
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "session-state", agenttest.SomeID, "events.jsonl"), asked, tail)
		agenttest.Put(t, filepath.Join(root, "session-state", agenttest.SomeID, "workspace.yaml"), "cwd: /src", "name: |-", "  fix:", "  it")
		if got := agenttest.Brief(agents.New(Definition()).Describe(locks.Conversation{Root: root, SessionID: agenttest.SomeID}, agenttest.LookAt(""))); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
