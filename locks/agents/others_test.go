package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/locks"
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
		{"/bin/sh", "", "sh -c script t3-claude claude --resume " + someID, ""},
		{"/bin/goose", "", "goose session --resume --session-id 20251108_2", "goose runner 20251108_2"},
		{"/bin/goose", "", "goose session list", "goose helper"},
		{"/h/.amp/bin/amp", "", "amp threads continue T-12", "amp runner T-12"},
		{python, "/h/.local/bin/aider", "python /h/.local/bin/aider", "aider runner"},
		{python, "", "python -m aider", "aider runner"},
		{node, "", "pi", "pi runner"},
		{node, "/h/cursor-agent/versions/1/index.js", "agent --use-system-ca index.js --resume " + someID, "cursor runner " + someID},
		{node, "/lib/@qwen-code/qwen-code/cli.js", "node --expose-gc cli.js --resume latest", "qwen runner"},
		{"/bin/kiro-cli-chat", "", "kiro-cli-chat acp", "kiro runner"},
		{"/bin/kiro-cli", "", "kiro-cli chat", "kiro helper"},
		{"/bin/crush", "", "crush server", "crush server"},
		{node, "", "openclaw-gateway", "openclaw server"},
		{"/bin/gjc", "", "gjc", "gjc runner"},
		{"/bin/gjc", "", "gjc sdk broker run", "gjc server"},
		{"/bin/gjc", "", "gjc sdk stderr-drain-internal --path f", "gjc helper"},
		{"/bin/bun", "/lib/@gajae-code/coding-agent/src/cli.ts", "bun --no-env-file --config=c cli.ts sdk session-host-internal", "gjc runner hosted"},
	} {
		got := ""
		for _, agent := range All() {
			if s, ok := agent.Recognise(proc.Program{Exe: c.exe, Script: c.script, Argv: strings.Fields(c.argv), Env: Env{"GJC_SESSION_ID": "hosted"}}); ok {
				got += strings.TrimSpace(fmt.Sprintln(agent.Name(), []string{"runner", "server", "helper"}[s.Part], s.Conversation.SessionID))
			}
		}
		if got != c.want {
			t.Errorf("%s is %q, want %q", c.argv, got, c.want)
		}
	}
}

func TestGjcIncarnationsInAnUnknownFormAreNotCompared(t *testing.T) {
	for text, want := range map[string]locks.Start{
		`"linux:8812"`:                      {Kind: locks.StartTicks, Value: 8812},
		`"darwin:1798197482:42"`:            {Kind: locks.StartMicros, Value: 1798197482_000042},
		`"darwin:Fri Dec 25 13:18:02 2026"`: {Kind: locks.StartUnknown},
		`"linux:-1"`:                        {Kind: locks.StartUnknown},
		`8812`:                              {Kind: locks.StartUnknown},
		``:                                  {},
	} {
		if got, _ := gjcIncarnation(gjson.Parse(text)); got != want {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}

func TestGjcResumesTheManagedTranscriptWithANewKeyEachTime(t *testing.T) {
	root, files := t.TempDir(), &locks.Reader{}
	header := `{"type":"session","id":"` + someID + `","cwd":"/src","title":"first"}`
	put(t, filepath.Join(root, "sessions", "-src", "1_"+someID+".jsonl"), header)
	put(t, filepath.Join(root, "sessions", "v2-z", "1_"+someID+".jsonl"), `{"type":"session","id":"another"}`)
	managed := put(t, filepath.Join(root, "sessions", "v2-a", "1_"+someID+".jsonl"), header, `{"type":"header_patch","patch":{"title":"second"}}`)
	agent := newGjc()
	found := agent.Find(root, someID[:6], files)
	if len(found) != 1 || agent.Describe(found[0], Look{Files: files}).Activity.Name != "second" {
		t.Fatalf("%+v", found)
	}
	first, err := agent.Resume(found[0], "/home/dev", files)
	second, _ := agent.Resume(found[0], "/home/dev", files)
	if err != nil || gjson.Get(option(first.Argv, "--json-input"), "sessionPath").Str != managed || first.Dir != "/src" || first.Env[gjcProfile] != root {
		t.Errorf("%+v, %v", first, err)
	}
	if option(first.Argv, "--idempotency-key") == option(second.Argv, "--idempotency-key") {
		t.Error("two attempts share a key")
	}
}
