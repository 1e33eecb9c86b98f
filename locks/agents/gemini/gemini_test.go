package gemini

import (
	"path/filepath"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func TestGeminiIsDescribedButNeverNamedOnAGuess(t *testing.T) {
	root, then := t.TempDir(), time.Now().Add(-time.Minute).Format(time.RFC3339)
	agenttest.Put(t, filepath.Join(root, "projects.json"), `{"projects":{"/src":"src"}}`)
	agenttest.Put(t, filepath.Join(root, "tmp/src/chats/session-2026-01-02T03-04-"+agenttest.SomeID[:8]+".jsonl"),
		`{"sessionId":"`+agenttest.SomeID+`","startTime":"`+then+`","kind":"main"}`, `{"type":"user","content":[{"text":"<session_context>"}]}`, `{"type":"user","content":[{"text":"build"}]}`,
		`{"type":"gemini","model":"m","tokens":{"input":5},"toolCalls":[{"name":"run_shell_command","args":{"command":"make"},"status":"scheduled","timestamp":"`+then+`"}]}`)
	c, running, crowded := locks.Conversation{Root: root, Cwd: "/src"}, agenttest.LookAt(""), agenttest.LookAt("")
	running.LatestTool, crowded.Alone = time.Now(), false
	for want, look := range map[string]agents.Look{"waiting|allow make?|build|m 5/0": agenttest.LookAt(""), "working|make|build|m 5/0": running, "||| 0/0": crowded} {
		if s := agents.New(Definition()).Describe(c, look); agenttest.Brief(s) != want || s.Conversation.SessionID != "" {
			t.Errorf("%q, want %q; %+v", agenttest.Brief(s), want, s.Conversation)
		}
	}
}
