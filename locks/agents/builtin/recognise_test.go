package builtin

import (
	"fmt"
	"strings"
	"testing"

	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

func TestOtherAgentsAreKnownByExecutableOrScript(t *testing.T) {
	const node, python = "/usr/bin/node", "/usr/bin/python3.13"
	for _, c := range []struct{ exe, script, argv, want string }{
		{"/usr/bin/vim", "", "vim claude.md", ""},
		{"/usr/bin/grep", "", "grep gemini", ""},
		{"/go/bin/goose", "", "goose -dir run postgres up", ""},
		{"/go/bin/goose", "", "goose", ""},
		{"/h/.cargo/bin/amp", "", "amp main.rs", ""},
		{"/usr/bin/pi", "", "pi 1000", ""},
		{python, "/src/train.py", "python train.py -m aider", ""},
		{node, "/src/gajae-code/scripts/build.js", "node build.js", ""},
		{"/bin/sh", "", "sh -c script t3-claude claude --resume " + agenttest.SomeID, ""},
		{"/bin/goose", "", "goose session --resume --session-id 20251108_2", "goose runner 20251108_2"},
		{"/bin/goose", "", "goose session list", "goose helper"},
		{"/h/.amp/bin/amp", "", "amp threads continue T-12", "amp runner T-12"},
		{python, "/h/.local/bin/aider", "python /h/.local/bin/aider", "aider runner"},
		{python, "", "python -m aider", "aider runner"},
		{node, "", "pi", "pi runner"},
		{node, "/h/cursor-agent/versions/1/index.js", "agent --use-system-ca index.js --resume " + agenttest.SomeID, "cursor runner " + agenttest.SomeID},
		{node, "/lib/@qwen-code/qwen-code/cli.js", "node --expose-gc cli.js --resume latest", "qwen helper"},
		{"/bin/kiro-cli-chat", "", "kiro-cli-chat acp", "kiro runner"},
		{"/bin/kiro-cli", "", "kiro-cli chat", "kiro helper"},
		{"/bin/crush", "", "crush server", "crush server"},
		{"/lib/node_modules/cline/bin/.cline", "", ".cline --id 17_a", "cline runner 17_a"},
		{"/lib/node_modules/cline/bin/.cline", "", ".cline --cline-hub-daemon --cwd /p", "cline server"},
		{"/lib/node_modules/cline/bin/.cline", "", ".cline -v history", "cline helper"},
		{node, "/lib/node_modules/cline/bin/cline", "node /bin/cline --id 17_a", "cline helper"},
		{node, "", "openclaw-gateway", "openclaw runner"},
		{"/bin/gjc", "", "gjc", "gjc runner"},
		{"/bin/gjc", "", "gjc sdk broker run", "gjc server"},
		{"/bin/gjc", "", "gjc sdk stderr-drain-internal --path f", "gjc helper"},
		{"/bin/bun", "/lib/@gajae-code/coding-agent/src/cli.ts", "bun --no-env-file --config=c cli.ts sdk session-host-internal", "gjc runner hosted"},
	} {
		got := ""
		for _, agent := range All() {
			if s, ok := agent.Recognise(proc.Program{Exe: c.exe, Script: c.script, Argv: strings.Fields(c.argv), Env: agents.Env{"GJC_SESSION_ID": "hosted"}}); ok {
				got += strings.TrimSpace(fmt.Sprintln(agent.Name(), []string{"runner", "server", "helper"}[s.Part], s.Conversation.SessionID))
			}
		}
		if got != c.want {
			t.Errorf("%s is %q, want %q", c.argv, got, c.want)
		}
	}
}

func TestTheMainAgentsAreKnownByProgramAndPart(t *testing.T) {
	const node, modules = "/usr/bin/node", "/usr/lib/node_modules/"
	for _, c := range []struct{ exe, script, argv, want string }{
		{modules + "@anthropic-ai/claude-code/bin/claude.exe", "", "claude --resume=" + agenttest.SomeID, "claude 0 " + agenttest.SomeID},
		{"/h/.local/share/claude/versions/2.1.358 (deleted)", "", "claude --resume " + agenttest.SomeID + " --fork-session", "claude 0 "},
		{"/bin/claude", "", "claude daemon run", "claude 1 "},
		{"/bin/claude", "", "rg --files", "claude 2 "},
		{"/x/codex", "", "codex app-server --listen unix:// --managed-daemon", "codex 1 "},
		{"/x/codex", "", "codex resume " + agenttest.SomeID, "codex 2 " + agenttest.SomeID},
		{"/x/codex", "", "codex exec --ephemeral hi", "codex 0 "},
		{"/x/codex", "", "/tmp/codex-linux-sandbox -- echo app-server", "codex 2 "},
		{"/x/codex", "", "codex exec explain app-server", "codex 2 "},
		{modules + "@github/copilot-linux-x64/copilot", "", "copilot --resume=" + agenttest.SomeID, "copilot 0 " + agenttest.SomeID},
		{node, modules + "@github/copilot/npm-loader.js", "node /bin/copilot --resume=" + agenttest.SomeID, "copilot 2 "},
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
