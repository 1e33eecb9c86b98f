package builtin

import (
	"fmt"
	"reflect"
	"testing"

	"agentwall/locks/agents"
	"agentwall/proc"
)

func TestEveryExecutableIsTheSameAgentUnderNixsNames(t *testing.T) {
	const store = "/nix/store/00000000000000000000000000000000-package/bin/"
	tried := 0
	for _, agent := range All() {
		for _, name := range agent.Traits().Programs {
			want, known := agent.Recognise(proc.Program{Exe: store + name, Argv: []string{name}})
			if !known {
				continue // another program has this name too, and the next test tells them apart
			}
			for _, form := range []string{".%s-wrapped", ".%s-wrapped_", "..%s-wrapped-wrapped", ".%s-unwrapped"} {
				wrapped := fmt.Sprintf(form, name)
				for _, first := range []string{name, store + wrapped} {
					p := proc.Program{Exe: store + wrapped, Argv: []string{first}}
					got, ok := agent.Recognise(p)
					if tried++; !ok || !reflect.DeepEqual(got, want) || !agent.Traits().NeedsArgs(p.Base()) {
						t.Errorf("%s, started as %s, is %+v (%v), want %+v", wrapped, first, got, ok, want)
					}
				}
			}
		}
	}
	if tried == 0 {
		t.Error("no agent has an executable")
	}
}

func TestAgentsAreKnownInNixsOwnLayouts(t *testing.T) {
	const store, node = "/nix/store/00000000000000000000000000000000-", "/usr/bin/node"
	for _, c := range []struct{ exe, script, want string }{
		{store + "codex/bin/codex-raw", "", "codex"},
		{store + "github-copilot-cli-1.0/bin/.copilot-wrapped", "", "copilot"},
		{store + "kilo/bin/.kilo-wrapped", "", "kilo"},
		{node, store + "gemini-cli/share/gemini-cli/gemini.js", "gemini"},
		{node, store + "qwen-code/share/qwen-code/cli.js", "qwen"},
		{"/usr/bin/python3", store + "aider/bin/.aider-wrapped", "aider"},
		{store + "copilot-cli-1.34/bin/.copilot-wrapped", "", ""}, // AWS's
		{node, "/home/dev/share/gemini-cli/build.js", ""},
		{"/usr/bin/claude-wrapped", "", ""},
	} {
		p, got := proc.Program{Exe: c.exe, Script: c.script, Argv: []string{c.exe}, Env: agents.Env{"QWEN_CODE_NO_RELAUNCH": "true"}}, ""
		if c.script != "" {
			p.Argv = append(p.Argv, c.script)
		}
		for _, agent := range All() {
			if s, ok := agent.Recognise(p); ok && (s.Part == agents.Runner || s.Client) {
				got += agent.Name()
			}
		}
		if got != c.want {
			t.Errorf("%s %s is %q, want %q", c.exe, c.script, got, c.want)
		}
	}
}
