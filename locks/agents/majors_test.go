package agents

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/proc"
)

func TestTheMainAgentsAreKnownByProgramAndPart(t *testing.T) {
	const node, modules = "/usr/bin/node", "/usr/lib/node_modules/"
	for _, c := range []struct{ exe, script, argv, want string }{
		{modules + "@anthropic-ai/claude-code/bin/claude.exe", "", "claude --resume=" + someID, "claude 0 " + someID},
		{"/h/.local/share/claude/versions/2.1.358 (deleted)", "", "claude --resume " + someID + " --fork-session", "claude 0 "},
		{"/bin/claude", "", "claude daemon run", "claude 1 "},
		{"/bin/claude", "", "rg --files", "claude 2 "},
		{"/x/codex", "", "codex app-server --listen unix:// --managed-daemon", "codex 1 "},
		{"/x/codex", "", "codex resume " + someID, "codex 2 " + someID},
		{"/x/codex", "", "codex exec --ephemeral hi", "codex 0 "},
		{"/x/codex", "", "/tmp/codex-linux-sandbox -- echo app-server", "codex 2 "},
		{"/x/codex", "", "codex exec explain app-server", "codex 2 "},
		{modules + "@github/copilot-linux-x64/copilot", "", "copilot --resume=" + someID, "copilot 0 " + someID},
		{node, modules + "@github/copilot/npm-loader.js", "node /bin/copilot --resume=" + someID, "copilot 2 "},
		{"/usr/local/bin/copilot", "", "copilot svc deploy", ""},
		{node, modules + "@google/gemini-cli/bundle/gemini.js", "node --max-old-space-size=9 /bin/gemini --resume latest", "gemini 0 "},
		{node, "/src/gemini.js", "node gemini.js", ""},
		{modules + "opencode-ai/bin/opencode.exe", "", "opencode -s ses_abc", "opencode 0 ses_abc"},
		{"/bin/opencode", "", "opencode attach http://localhost:1", "opencode 2 "},
	} {
		got := ""
		for _, agent := range All() {
			if s, ok := agent.Recognise(proc.Program{Exe: c.exe, Script: c.script, Argv: strings.Fields(c.argv)}); ok {
				got += fmt.Sprint(agent.Name(), " ", s.Part, " ", s.Conversation.SessionID)
			}
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", c.argv, got, c.want)
		}
	}
}

func lookAt(title string) Look {
	return Look{Files: &locks.Reader{}, Owner: &proc.Process{Started: time.Now().Add(-time.Hour)}, Alone: true, Title: func() string { return title }}
}

func brief(s locks.Summary) string {
	a := s.Activity
	if a.Approval {
		a.Doing = "allow " + a.Doing + "?"
	}
	return fmt.Sprintf("%s|%s|%s|%s %d/%d", a.State, a.Doing, strings.ReplaceAll(a.Name, "\n", " "), a.Model, a.Tokens, a.Window)
}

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
		put(t, filepath.Join(root, "sessions/2026/01/02/rollout-2026-01-02T03-04-05-"+someID+".jsonl"), `{"type":"session_meta","payload":{"cwd":"/src"}}`, started, c.tail)
		put(t, filepath.Join(root, "session_index.jsonl"), `{"id":"`+someID+`","thread_name":"old"}`, `{"id":"`+someID+`","thread_name":"new"}`, `{"id":"x","thread_name":"other"}`)
		if s := newCodex().Describe(locks.Conversation{Root: root, SessionID: someID}, lookAt(c.title)); brief(s) != c.want || s.Conversation.Cwd != "/src" {
			t.Errorf("%q, want %q", brief(s), c.want)
		}
	}
}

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
		put(t, filepath.Join(root, "session-state", someID, "events.jsonl"), asked, tail)
		put(t, filepath.Join(root, "session-state", someID, "workspace.yaml"), "cwd: /src", "name: |-", "  fix:", "  it")
		if got := brief(copilot{}.Describe(locks.Conversation{Root: root, SessionID: someID}, lookAt(""))); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestGeminiIsDescribedButNeverNamedOnAGuess(t *testing.T) {
	root, then := t.TempDir(), time.Now().Add(-time.Minute).Format(time.RFC3339)
	put(t, filepath.Join(root, "projects.json"), `{"projects":{"/src":"src"}}`)
	put(t, filepath.Join(root, "tmp/src/chats/session-2026-01-02T03-04-"+someID[:8]+".jsonl"),
		`{"sessionId":"`+someID+`","startTime":"`+then+`","kind":"main"}`, `{"type":"user","content":[{"text":"<session_context>"}]}`, `{"type":"user","content":[{"text":"build"}]}`,
		`{"type":"gemini","model":"m","tokens":{"input":5},"toolCalls":[{"name":"run_shell_command","args":{"command":"make"},"status":"scheduled","timestamp":"`+then+`"}]}`)
	c, running, crowded := locks.Conversation{Root: root, Cwd: "/src"}, lookAt(""), lookAt("")
	running.LatestTool, crowded.Alone = time.Now(), false
	for want, look := range map[string]Look{"waiting|allow make?|build|m 5/0": lookAt(""), "working|make|build|m 5/0": running, "||| 0/0": crowded} {
		if s := (gemini{}).Describe(c, look); brief(s) != want || s.Conversation.SessionID != "" {
			t.Errorf("%q, want %q; %+v", brief(s), want, s.Conversation)
		}
	}
}

func TestOpenCodeIsReadFromItsLogWithoutAWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "opencode.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	then := time.Now().Add(-time.Minute).UnixMilli()
	if _, err := db.Exec(fmt.Sprintf(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id, parent_id, directory, title, time_updated); INSERT INTO session VALUES ('ses_a', NULL, '/src', 'build', %[1]d);
		CREATE TABLE message (id, session_id, time_created, data); INSERT INTO message VALUES ('m', 'ses_a', 1, '{"modelID":"m","tokens":{"input":2,"cache":{"read":3}}}');
		CREATE TABLE part (id, message_id, data);
		INSERT INTO part VALUES ('p', 'm', '{"tool":"bash","state":{"status":"running","input":{"command":"make"},"time":{"start":%[1]d}}}')`, then)); err != nil {
		t.Fatal(err)
	}
	// A copy made while it is open is what SIGKILL leaves.
	killed := filepath.Join(t.TempDir(), "opencode.db")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		content, _ := os.ReadFile(path + suffix)
		put(t, killed+suffix, string(content))
	}
	_ = db.Close()
	for _, path := range []string{killed, path} {
		before := digests(filepath.Dir(path))
		s := opencode{}.Describe(locks.Conversation{Root: path, Cwd: "/src"}, lookAt(""))
		if brief(s) != "waiting|allow make?|build|m 5/0" || s.Conversation.Likely != "ses_a" || s.Conversation.SessionID != "" || len(opencode{}.Find(path, "ses_", &locks.Reader{})) != 1 {
			t.Errorf("%s: %+v", path, s)
		}
		if after := digests(filepath.Dir(path)); after != before {
			t.Errorf("reading changed the files:\n%s\n%s", before, after)
		}
	}
}

func digests(dir string) (all string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		content, _ := locks.Read(filepath.Join(dir, entry.Name()))
		all += fmt.Sprintln(entry.Name(), content.Digest)
	}
	return all
}
