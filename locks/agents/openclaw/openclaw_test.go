package openclaw

import (
	"path/filepath"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents/agenttest"
)

func lock(text string) locks.Content { return locks.Content{Bytes: []byte(text)} }

func TestAGatewaysLocksNameOneSessionWhereverTheyLie(t *testing.T) {
	const text = `{"pid":7,"port":18789,"configPath":"/h/.openclaw/openclaw.json"}` + "\n \t "
	inside, inTemp := parseLock(lock(text), "/h/.openclaw", "linux"), parseLock(lock(text), "", "linux")
	id := inside.Conversation.SessionID
	if id == "" || id != inTemp.Conversation.SessionID || inside.Role != "" || inside.Activity.Name != "openclaw gateway :18789" {
		t.Errorf("%+v and %+v", inside, inTemp)
	}
	if parseLock(lock(text), "/h/.openclaw-dev", "linux").Conversation.SessionID == id {
		t.Error("two state folders share a gateway")
	}
	if c := parseLock(lock(`{"pid":7,"role":"sqlite-maintenance"}`), "/h/.openclaw", "linux"); c.Conversation.SessionID != "" {
		t.Error("a maintenance command is taken for the gateway")
	}
}

func TestTheStartTimeIsInSecondsOnMacOS(t *testing.T) {
	for system, want := range map[string]locks.StartKind{"linux": locks.StartTicks, "darwin": locks.StartClock} {
		if got := parseLock(lock(`{"pid":7,"startTime":1798518710}`), "/h", system).Start; got != (locks.Start{Kind: want, Value: 1798518710}) {
			t.Errorf("%s: %+v", system, got)
		}
	}
}

func TestAGatewayWorksWhileAnyOfItsConversationsDoes(t *testing.T) {
	c := locks.Conversation{Root: t.TempDir()}
	add := func(agent, status string, age time.Duration, want string) {
		t.Helper()
		agenttest.Execute(t, filepath.Join(c.Root, "agents", agent, "agent", "openclaw-agent.sqlite"), `
			CREATE TABLE IF NOT EXISTS session_nodes (session_key, current_session_id, label, display_name, status, updated_at, entry_json);
			CREATE TABLE IF NOT EXISTS transcript_events (session_id, seq, event_json);
			INSERT INTO session_nodes VALUES (?1, 'id', NULL, NULL, ?2, ?3, '{"model":"big","totalTokens":900,"contextTokens":2000}')`,
			agent, status, time.Now().Add(-age).UnixMilli())
		if got := agenttest.Brief(describe(c, agenttest.LookAt(""))); got != want+"||big 900/2000" {
			t.Errorf("after %s of %s: %s", status, agent, got)
		}
	}
	add("main", "running", 2*time.Hour, "idle|")
	add("main", "done", time.Second, "idle|")
	add("cron", "running", time.Minute, "working|a turn of cron")
	add("cron", "done", 0, "working|a turn of cron")
}
