package openclaw

import (
	"path/filepath"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents/agenttest"
)

// FuzzOpenClawRows takes a conversation's entry, which is also its label, and its first event.
func FuzzOpenClawRows(f *testing.F) {
	f.Add(`{"model":"big","totalTokens":900,"contextTokens":2000}`, `{"cwd":"/p"}`)
	f.Add(`{"model":{}}`, `{"cwd":"p"`)
	f.Fuzz(func(t *testing.T, entry, event string) {
		c := locks.Conversation{Root: t.TempDir()}
		agenttest.Execute(t, filepath.Join(c.Root, "agents", "main", "agent", "openclaw-agent.sqlite"), `PRAGMA synchronous = OFF;
			CREATE TABLE session_nodes (session_key, current_session_id, label, display_name, status, updated_at, entry_json);
			CREATE TABLE transcript_events (session_id, seq, event_json);
			INSERT INTO session_nodes VALUES ('main', 'id', ?1, NULL, 'running', ?3, ?1);
			INSERT INTO transcript_events VALUES ('id', 1, ?2)`, entry, event, time.Now().UnixMilli())
		agenttest.WantSoundSummary(t, describe(c, agenttest.LookAt("")))
	})
}
