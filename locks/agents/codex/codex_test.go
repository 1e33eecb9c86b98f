package codex

import (
	"path/filepath"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func TestCodexRollouts(t *testing.T) {
	const (
		started = `{"type":"event_msg","payload":{"type":"task_started","turn_id":"t1","model_context_window":1000}}
{"type":"turn_context","payload":{"model":"m"}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"c","arguments":"{\"cmd\":\"make\"}"}}
{"type":"token_usage_record","payload":{"usage":{"total_tokens":250}}}`
		output = `{"type":"response_item","payload":{"type":"function_call_output","call_id":"c"}}`
	)
	for _, c := range []struct{ tail, title, want string }{
		{"", "", "working|make|new|m 250/1000"},
		{"", "[ . ] Action Required | x", "waiting|allow make?|new|m 250/1000"},
		{output, "", "working||new|m 250/1000"},
		{`{"type":"event_msg","payload":{"type":"turn_aborted"}}`, "", "idle||new|m 250/1000"},
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "sessions/2026/01/02/rollout-2026-01-02T03-04-05-"+agenttest.SomeID+".jsonl"), `{"type":"session_meta","payload":{"cwd":"/src"}}`, started, c.tail)
		agenttest.Put(t, filepath.Join(root, "session_index.jsonl"), `{"id":"`+agenttest.SomeID+`","thread_name":"old"}`, `{"id":"`+agenttest.SomeID+`","thread_name":"new"}`, `{"id":"x","thread_name":"other"}`)
		if s := agents.New(Definition()).Describe(locks.Conversation{Root: root, SessionID: agenttest.SomeID}, agenttest.LookAt(c.title)); agenttest.Brief(s) != c.want || s.Conversation.Cwd != "/src" {
			t.Errorf("%q, want %q", agenttest.Brief(s), c.want)
		}
	}
}
