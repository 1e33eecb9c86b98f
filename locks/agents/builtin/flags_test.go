package builtin

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents/agenttest"
)

func blockers(c locks.Conversation) (names []string) {
	for _, omission := range c.CommandLine.Omitted {
		if omission.Blocks {
			names = append(names, omission.What)
		}
	}
	return names
}

func TestWhatALaunchKeepsAndWhatBlocksItsResume(t *testing.T) {
	for _, c := range []struct{ launch, kept, blocks string }{
		{"claude --allowedTools Bash --disallowedTools Bash(rm:*) Bash(gh~auth~token:*)", "=", ""},
		{"claude --dangerously-skip-permissions --settings fence.json", "=", ""},
		{`claude --settings {"permissions":{"deny":["Bash(gh~auth~token:*)"]},"apiKeyHelper":"/bin/key"}`, "=", ""},
		{"claude --tools '' --append-system-prompt --resume", "=", ""},
		{"claude --model opus do-something", "--model opus", ""},
		{"claude --add-dir=a prompt", "--add-dir=a", ""},
		{"claude -pc --permission-mode=plan --output-format json", "--permission-mode=plan", ""},
		{"claude -- --dangerously-skip-permissions", "", ""},
		{"claude --new=1 --newer --verbose --newest", "=", ""},
		{"claude --new word --verbose", "--verbose", "--new"},
		{"claude -p --agents team.json", "", "--agents"},
		{"claude -Zq", "", "-Z"},
		{"claude -p --max-turns 3 --max-budget-usd=1 hello", "", "--max-turns --max-budget-usd"},
		{"claude -p --permission-prompts host --permission-prompt-tool stdio", "", ""},
		{"claude -p --permission-prompts none --permission-prompt-tool mcp__gate", "", "--permission-prompts --permission-prompt-tool"},
		{"claude -w --settings fence.json --add-dir /abs", "--add-dir /abs", "--settings"},
		{"codex -c sandbox_mode=read-only -anever exec --json -m big hello", "-c sandbox_mode=read-only -anever -m big", ""},
		{"codex -c model_providers.x.env_key=MY_KEY -c model_max_output_tokens=9 --remote-auth-token-env TOKEN", "=", ""},
		{"codex resume --last -C sub -s read-only", "-s read-only", ""},
		{"codex -C /repo", "=", ""},
		{"codex -C /repo --worktree", "", ""},
		{"codex exec --ignore-user-config hello", "", "--ignore-user-config"},
		{"copilot --deny-tool shell(rm) write --secret-env-vars=MY_KEY --available-tools", "=", ""},
		{"copilot -C sub --add-dir lib -sp hello", "--add-dir lib", ""},
		{"gemini --policy a.toml --policy b,c --yolo false --no-sandbox --approvalMode plan", "=", ""},
		{"gemini --allowed-tools a,b the-prompt", "--allowed-tools a,b", ""},
		{"gemini -sm flash --r latest --sessionId x", "-s -m flash", ""},
		{"qwen --exclude-tools a b --core-tools=c d", "=", ""},
		{"opencode ../project --agent plan --auto=false", "--agent plan --auto=false", ""},
		{"opencode run --agent plan --format json hello", "--agent plan", ""},
		{"crush -yc sub -D data", "-y", "-D"},
		{"pi -nt -xt bash", "=", ""},
	} {
		words := agenttest.Split(c.launch)
		want := agenttest.Split(c.kept)
		if c.kept == "=" {
			want = words[1:]
		}
		got := FlagTables()[words[0]].Launch(words[1:])
		if !slices.Equal(got.Flags, want) || !slices.Equal(blockers(got), agenttest.Split(c.blocks)) {
			t.Errorf("%s: kept %q and blocked on %q, want %q and %q", c.launch, got.Flags, blockers(got), want, c.blocks)
		}
	}
}

func TestACredentialInAFlagIsNotStoredAndBlocks(t *testing.T) {
	for _, launch := range []string{
		`claude --settings {"env":{"ANTHROPIC_AUTH_TOKEN":"hunter2"}}`,
		`claude --settings {"env":{"ANTHROPIC_CUSTOM_HEADERS":"X-Api-Key:~hunter2"}}`,
		`claude --mcp-config ok.json {"mcpServers":{"a":{"headers":{"Authorization":"Bearer~hunter2"}}}}`,
		`claude --mcp-config {"mcpServers":{"a":{"args":["--token","hunter2"]}}}`,
		`claude --mcp-config {"mcpServers":{"a":{"args":["postgres://me:hunter2@db/x"]}}}`,
		`claude --plugin-url https://example.com/a.zip?token=hunter2`,
		`claude --new-api-key=hunter2`,
		`claude --new-api-key hunter2`,
		`claude -Khunter2`,
		`codex -c model_providers.x.experimental_bearer_token="hunter2"`,
		`codex -cmcp_servers.a.env={GITHUB_TOKEN~=~"hunter2"}`,
		`codex --config=mcp_servers.a.args=["--password",~"hunter2"]`,
		`qwen --openaiApiKey hunter2`,
		`qwen --proxy http://me:hunter2@proxy:3128`,
		`opencode run -p hunter2`,
		`pi --api-key hunter2`,
	} {
		words := agenttest.Split(launch)
		c := FlagTables()[words[0]].Launch(words[1:])
		if stored, _ := json.Marshal(c); strings.Contains(string(stored), "hunter2") || len(blockers(c)) != 1 {
			t.Errorf("%s is stored as %s", launch, stored)
		}
	}
	byName := agenttest.Split(`--mcp-config {"mcpServers":{"auth":{"headers":{"Authorization":"Bearer~${TOKEN}"},"env":{"API_KEY":"${KEY}"}}}}`)
	if c := FlagTables()["claude"].Launch(byName); !slices.Equal(c.Flags, byName) {
		t.Errorf("a variable's name was taken for a credential: %+v", c.CommandLine)
	}
}
