//go:build realagents

package realagents

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/model"
)

// useCodexScripts has Codex call its tools from JavaScript, as it does with most real models.
func (b *box) useCodexScripts() {
	path := filepath.Join(home, ".codex/config.toml")
	config, err := os.ReadFile(path)
	b.must(err)
	b.must(os.WriteFile(path, bytes.Replace(config, []byte("features = {"), []byte("features = {code_mode_only = true, "), 1), 0o600))
}

// askInScript has the model write one script that runs these commands in turn.
func (a *agent) askInScript(commands ...string) *task {
	t := a.b.model.task(guardedTool)
	for _, command := range commands {
		const call = `text(await tools.exec_command({cmd: %q, sandbox_permissions: "require_escalated", justification: "a test"}));`
		t.script += fmt.Sprintf(call, command)
	}
	return a.say(t)
}

func (a *agent) requestToCount() (row model.Session) {
	a.b.Helper()
	a.b.await("the row asks for "+countRun, func() bool {
		row = a.row("live waiting")
		return row.Request != nil && strings.HasPrefix(row.Request.Text, countRun)
	})
	return row
}

func (b *box) fileHas(path, want string) {
	b.Helper()
	b.await(fmt.Sprintf("%s has %q", path, want), func() bool {
		content, _ := os.ReadFile(path) // the command may not have made it yet
		return string(content) == want
	})
}

const countRun = `echo "it's" $((1+1)) >> ~/runs`

func TestCodexsDaemonTakesOneAnswerForEachCallOfAScript(t *testing.T) {
	scenario(t, func(b *box) {
		b.useCodexScripts()
		a := b.start(codex, project)
		patch := func(name string) string {
			return "apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + home + "/" + name + "\n+words\n*** End Patch\nEND"
		}
		a.askInScript(countRun, countRun, patch("allowed"), patch("denied"))
		first := a.requestToCount()
		b.act("approve", first.ID, "--request", first.Request.ID)
		second := a.requestToCount()
		b.refused("approve", first.ID, "--request", first.Request.ID)
		b.fileHas(home+"/runs", "it's 2\n")

		// A thread that has lost its terminal can be answered too.
		b.run("tmux", "kill-pane", "-t", a.pane)
		b.act("approve", second.ID, "--request", second.Request.ID)
		for _, c := range []struct{ action, file string }{{"approve", "allowed"}, {"deny", "denied"}} {
			text := fmt.Sprintf("add %q\n+words", home+"/"+c.file)
			row := b.codexRow("a file change", func(s model.Session) bool { return s.Request != nil && s.Request.Text == text }, model.Waiting, "")
			b.act(c.action, row.ID, "--request", row.Request.ID)
		}
		b.fileHas(home+"/allowed", "words\n")
		if _, err := os.Stat(home + "/denied"); err == nil {
			b.Fatal("the change that was denied was made")
		}
	})
}

func TestACodexWithNoDaemonTakesKeys(t *testing.T) {
	scenario(t, func(b *box) {
		b.useCodexScripts()
		a := b.start(codex, project, "--no-daemon")
		a.askInScript(countRun)
		first := a.requestToCount()
		b.act("deny", first.ID, "--request", first.Request.ID)
		a.row("live idle")

		allowed := a.askInScript(countRun)
		second := a.requestToCount()
		b.refused("approve", second.ID, "--request", first.Request.ID)
		b.act("approve", second.ID, "--request", second.Request.ID)
		a.see(allowed.answer)
		b.fileHas(home+"/runs", "it's 2\n")

		a.row("live idle")
		next := b.model.task(guardedTool)
		next.script = "await new Promise(done => setTimeout(done, 600000))"
		text := next.prompt + " " + awkwardPrompt
		b.act("send", first.ID, text)
		b.await("the model has the prompt", func() bool { return next.request.Load() != nil })
		if !hasText(gjson.Parse(*next.request.Load()), text) {
			b.Fatal("the model did not get the text whole")
		}
		a.see("esc to interrupt")
		b.act("interrupt", first.ID)
		a.row("live idle")

		a.press("a draft")
		a.see("› a draft")
		b.refused("send", first.ID, "not over a draft")
	})
}
