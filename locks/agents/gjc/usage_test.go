package gjc

import (
	"path/filepath"
	"testing"

	"agentwall/locks/agents/agenttest"
)

func TestGjcCountsItsOwnProfileAndNotPis(t *testing.T) {
	const call = "main /src gpt 100/10/0/0"
	root, usage := t.TempDir(), Definition().Usage
	agenttest.Put(t, filepath.Join(root, "sessions/v2-src/main.jsonl"), `{"type":"session","version":5,"id":"main","cwd":"/src"}`,
		`{"type":"message","id":"a1","timestamp":"2026-03-01T10:00:00Z",`+
			`"message":{"role":"assistant","model":"gpt","usage":{"input":100,"output":10}}}`)
	agenttest.WantCounted(t, usage, root, call)
	agenttest.Put(t, filepath.Join(root, "auth.json"), "{}")
	agenttest.WantCounted(t, usage, root)
	agenttest.Put(t, filepath.Join(root, "sdk/broker.json"), "{}")
	agenttest.WantCounted(t, usage, root, call)
}
