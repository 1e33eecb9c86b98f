//go:build realagents

package realagents

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/proc"
)

// lastCodexPolicy is the sandbox and the approval policy of the last turn of the box's one thread.
func (b *box) lastCodexPolicy() (policy string) {
	b.Helper()
	paths, _ := filepath.Glob(filepath.Join(home, ".codex/sessions/*/*/*/*.jsonl"))
	if len(paths) != 1 {
		b.Fatalf("want one rollout, got %q", paths)
	}
	content, err := os.ReadFile(paths[0])
	b.must(err)
	for line := range strings.Lines(string(content)) {
		if entry := gjson.Parse(line); entry.Get("type").Str == "turn_context" {
			policy = entry.Get("payload.sandbox_policy.type").Str + " " + entry.Get("payload.approval_policy").Str
		}
	}
	return policy
}

func TestACodexThreadKeepsItsPolicyWhenItsDaemonIsKilled(t *testing.T) {
	for _, sandbox := range []string{"read-only", "workspace-write"} {
		t.Run(sandbox, func(t *testing.T) {
			scenario(t, func(b *box) {
				path := filepath.Join(home, ".codex/config.toml")
				config, err := os.ReadFile(path)
				b.must(err)
				b.must(os.WriteFile(path, append([]byte("sandbox_mode = \"danger-full-access\"\n"), config...), 0o600))
				a := b.start(codex, project, "--sandbox", sandbox, "-a", "never")
				first := a.chat()
				row := a.row("live idle")
				if daemon := processes(`codex app-server --listen`); len(daemon) != 1 || row.Claims[0].PID != daemon[0].PID {
					b.Fatal("the thread is not the daemon's")
				}
				for _, id := range codex.own() {
					_ = syscall.Kill(id.PID, syscall.SIGKILL) // a wrapper may have followed its child
					b.await("Codex has gone", func() bool { return !proc.Running(id) })
				}
				b.run("tmux", "new-session", "-d")
				b.run("tmux", "kill-pane", "-t", a.pane)

				a.terminal = a.reusedOr(func() { b.act("resume", row.SessionID, "--detach") })
				a.see(first.answer)
				a.remembers(first)
				if got := b.lastCodexPolicy(); got != sandbox+" never" {
					b.Errorf("it came back as %q", got)
				}
			})
		})
	}
}
