package claude

import (
	"encoding/json"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents/agenttest"
)

func dialogOf(heading, subject string) string {
	const dashed = "╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌"
	return "---\n " + heading + "\n" + dashed + "\n " + subject + "\n" + dashed + "\n ❯ 1. Yes\n   2. No\n esc to cancel"
}

func FuzzClaudeKeyboard(f *testing.F) {
	bash := func(command string) locks.Request {
		text, _ := json.Marshal(command)
		return locks.Request{ID: "r", Text: command, Call: `{"name":"Bash","input":{"command":` + string(text) + `}}`}
	}
	agenttest.FuzzKeyboard(f, Definition().Control.Keyboard, bash, dialogOf("Bash command", "rm -r build"),
		"---\n❯\u00a0‸\n---\n  ? for shortcuts", "---\n❯\u00a0rm -r build‸\n---\n  esc to interrupt")
}

// FuzzClaudeDialogs takes the call of any tool. No key answers a dialog that has an input box below it.
func FuzzClaudeDialogs(f *testing.F) {
	f.Add("Edit file\n a.go", "1 -old\n 1 +new", `{"name":"Edit","input":{"file_path":"/p/a.go","old_string":"old","new_string":"new"}}`)
	f.Add("Create file\n a.go", "1 new", `{"name":"Write","input":{"file_path":"/p/a.go","content":"new"}}`)
	f.Add("Read file", "Read(~/a.go)", `{"name":"Read","input":{"file_path":"/p/a.go"}}`)
	f.Add("Tool use\n files — note Tool: (MCP)", `a: "b"`, `{"name":"mcp__files__note","input":{"a":"b"}}`)
	f.Fuzz(func(t *testing.T, heading, subject, call string) {
		shown, request := agenttest.Drawn(dialogOf(heading, subject)), locks.Request{ID: "r", Call: call}
		if key, err := answerKey(shown, request, true); (key == "1") != (err == nil) {
			t.Errorf("got %q and %v", key, err)
		}
		if key, _ := answerKey(agenttest.Drawn(dialogOf(heading, subject)+"\n---\n❯\u00a0‸\n---"), request, true); key != "" {
			t.Errorf("%q answers a dialog that has gone", key)
		}
	})
}
