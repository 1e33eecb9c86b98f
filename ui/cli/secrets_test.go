package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

// The secret has no known prefix and is short, so that only its place can give it away.
const secret = "swordfish99"

func TestNoSecretReachesAnyOutputOrTheHistory(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	with := func(text string) string {
		return strings.NewReplacer("SECRET", secret, "LIVE", h.Bystander.Number(), "DEAD", fmt.Sprint(proctest.DeadPID(0))).Replace(text)
	}
	s := h.Claude(proctest.Claude{
		Name: with("use token=SECRET"), Status: "busy",
		Args: []string{
			"--mcp-config", with(`{"key":"SECRET"}`), with(`--settings={"env":{"GH_TOKEN":"SECRET"}}`),
			with("--model=https://u:SECRET@host"), with("my password is SECRET"),
		},
		Env:    []string{with("ANTHROPIC_API_KEY=SECRET"), with("CLAUDE_CODE_MESSAGING_TOKEN=SECRET")},
		Server: with("echo $$ >mcp; while sleep 1; do : --token SECRET; done"),
		Tool:   with(`GH_TOKEN=SECRET true --password SECRET -H "Authorization: Bearer SECRET" https://me:SECRET@host/?api_key=SECRET; sleep 600`),
	})
	h.AwaitPID("proj/mcp")
	targets := []string{s.ID}
	for name, content := range map[string]string{
		".claude/ide/1.lock":                        `{"pid":LIVE,"authToken":"SECRET"}`,
		".claude/ide/2.lock":                        `{"pid":DEAD,"authToken":"SECRET"}`,
		".claude/ide/3.lock":                        `{"pid":"SECRET","authToken":"SECRET"}`,
		".claude/ide/4.lock":                        `{"authToken":"SECRET",`,
		".copilot/ide/a.lock":                       `{"pid":DEAD,"headers":{"Authorization":"Bearer SECRET"}}`,
		".claude/daemon.lock":                       `{"pid":DEAD,"processWrapper":"SECRET"}`,
		".codex/app-server-daemon/daemon.pid":       `{"pid":DEAD,"executableIdentity":"SECRET"}`,
		"run/token.lock":                            "SECRET",
		"run/state.lock":                            "pid=DEAD\ntoken=SECRET",
		"run/app.json":                              `{"pid":DEAD,"token":"SECRET"}`,
		".claude/sessions/" + s.Number() + ".x.key": `{"peerToken":"SECRET"}`,
		".claude/daemon/roster.json":                `{"workers":{"a":{"rvAuth":"SECRET"}}}`,
	} {
		targets = append(targets, h.Write(name, with(content)))
	}
	var all strings.Builder
	both := func(args ...string) {
		for _, form := range [][]string{args, append(args, "--json")} {
			o := h.run(form...)
			all.WriteString(o.stdout + o.stderr)
		}
	}
	both("ls")
	both("doctor")
	for _, target := range targets {
		both("check", target)
		both("reap", target, "--force", "--dry-run")
	}
	both("resume", s.ID, "--replace", "--dry-run")
	s.Kill()
	both("stop", "--leftovers", "--yes")
	both("reap", "--all", "--yes")
	both("undo", "--yes")
	for _, name := range []string{"history.jsonl", "sessions.json"} {
		content, err := os.ReadFile(h.Path(".local/state/agentwall", name))
		if all.Write(content); err != nil {
			t.Fatal(err)
		}
	}
	if at := strings.Index(all.String(), secret); at >= 0 {
		t.Errorf("the secret shows: %s", all.String()[max(0, at-150):at+len(secret)])
	}
	if !strings.Contains(all.String(), "GH_TOKEN=*** true --password ***") {
		t.Error("the tool call was not shown at all, so its masking was not tested")
	}
}
