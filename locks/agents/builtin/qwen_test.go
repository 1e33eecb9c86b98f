package builtin

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

func TestQwensChatAndTitleSayHowATurnStands(t *testing.T) {
	entry := func(kind, rest string) string {
		return fmt.Sprintf(`{"type":%q,"timestamp":%q,%s}`, kind, time.Now().Add(-time.Minute).Format(time.RFC3339), rest)
	}
	reply := func(part string) string {
		return entry("assistant", `"model":"coder","usageMetadata":{"promptTokenCount":30},"message":{"parts":[`+part+`]}`)
	}
	failure := func(promptID string) string {
		return entry("system", `"systemPayload":{"uiEvent":{"event.name":"qwen-code.api_error","status_code":401,"prompt_id":"`+promptID+`"}}`)
	}
	prompt, answer := entry("user", `"message":{"parts":[{"text":"fix it"}]}`), reply(`{"text":"done"}`)
	call := reply(`{"functionCall":{"id":"a","name":"run_shell_command","args":{"command":"make"}}}`)
	for _, c := range []struct{ last, title, want string }{
		{answer, "", "idle||fix it|coder 30/0"},
		{answer + "\n" + failure("s#memory#0"), "", "idle||fix it|coder 30/0"},
		{entry("system", `"subtype":"custom_title","systemPayload":{"customTitle":"docs"}`), "", "working||docs| 0/0"},
		{call, "◐\ufe0e Qwen", "working|make|fix it|coder 30/0"},
		{call, "✳\ufe0e Qwen", "waiting|allow make?|fix it|coder 30/0"},
		{call, "some host", "waiting|allow make?|fix it|coder 30/0"},
		{call + "\n" + entry("tool_result", `"toolCallResult":{"status":"cancelled"}`), "", "idle||fix it|coder 30/0"},
		{"", "Qwen - src", "idle||fix it| 0/0"},
		{failure("s########1"), "", "idle||fix it| 0/0 authentication failed"},
		{failure("s########1"), "◐ Qwen", "working||fix it| 0/0 it is retrying: authentication failed"},
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "projects/-src/chats/s.jsonl"), prompt, c.last)
		s := agents.New(qwenDefinition()).Describe(locks.Conversation{SessionID: "s", Root: root}, agenttest.LookAt(c.title))
		if got := strings.TrimSpace(agenttest.Brief(s) + " " + s.Activity.Trouble.Cause); got != c.want {
			t.Errorf("%s under the title %q is %q, want %q", c.last, c.title, got, c.want)
		}
	}
}

func TestWhatQwenLoadedFromItsOwnFilesIsNotRemembered(t *testing.T) {
	env := agents.Env{
		"QWEN_CODE_PRIVATE_RELAUNCH_ENV_PROVENANCE": `{"dotEnv":["OPENAI_API_KEY"],"settingsEnv":["OPENAI_BASE_URL"]}`,
		"OPENAI_API_KEY": "key", "OPENAI_BASE_URL": "http://models/v1", "QWEN_CODE_MANAGED_NPM_PIN": "{}", "QWEN_SANDBOX": "docker",
	}
	agents.DropSelfLoaded("qwen", env)
	if kept := agents.RememberEnvironment(env); len(kept.Secrets) > 0 || !maps.Equal(kept.Settings, agents.Env{"QWEN_SANDBOX": "docker"}) {
		t.Errorf("it remembers %+v", kept)
	}
}

func TestLaunchersAndNamesakesRunNoConversation(t *testing.T) {
	const node, qwen, kilo = "/usr/bin/node", "/lib/@qwen-code/qwen-code/", "/lib/@kilocode/cli/bin/"
	last := agents.Env{"QWEN_CODE_NO_RELAUNCH": "true"}
	for _, c := range []struct {
		exe, script, argv string
		env               agents.Env
		want              string
	}{
		{node, qwen + "cli-entry.js", "node qwen", last, "qwen helper"},
		{node, qwen + "cli.js", "node cli.js", nil, "qwen helper"},
		{node, qwen + "cli.js", "node cli.js", last, "qwen runner"},
		{node, qwen + "cli.js", "node cli.js --sandbox", nil, "qwen runner"},
		{node, qwen + "cli.js", "node cli.js -r " + agenttest.SomeID + " --fork-session", last, "qwen runner"},
		{node, kilo + "kilo", "node kilo -s ses_a", nil, "kilo helper"},
		{kilo + ".kilo", "", ".kilo -s ses_a", agents.Env{"OPENCODE": "1"}, "kilo runner ses_a"},
		{kilo + ".kilo", "", ".kilo -s ses_a --cloud-fork", nil, "kilo runner"},
		{"/h/.kilo/bin/kilo", "", "kilo serve", nil, "kilo server"},
		{"/usr/local/bin/kilo", "", "kilo notes.txt", nil, ""},
		{"/bin/droid", "", "droid exec -r high -s " + agenttest.SomeID + " hello", nil, "droid runner " + agenttest.SomeID},
		{"/bin/droid", "", "droid resume " + agenttest.SomeID, nil, "droid runner " + agenttest.SomeID},
		{"/bin/droid", "", "droid resume --fork " + agenttest.SomeID, nil, "droid runner"},
		{"/bin/droid", "", "droid search needle", nil, "droid helper"},
	} {
		got := ""
		for _, agent := range All() {
			if s, ok := agent.Recognise(proc.Program{Exe: c.exe, Script: c.script, Argv: strings.Fields(c.argv), Env: c.env}); ok {
				got += strings.TrimSpace(fmt.Sprintln(agent.Name(), []string{"runner", "server", "helper"}[s.Part], s.Conversation.SessionID))
			}
		}
		if got != c.want {
			t.Errorf("%s is %q, want %q", c.argv, got, c.want)
		}
	}
}
