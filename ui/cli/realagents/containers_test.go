//go:build realagents

package realagents

import (
	"slices"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// sandboxed starts an agent under bubblewrap, in a pid namespace of its own. A private home starts as a copy of the user's.
func (b *box) sandboxed(k kind, private bool) *agent {
	b.Helper()
	argv := []string{"bwrap", "--dev-bind", "/", "/", "--unshare-user", "--unshare-pid", "--proc", "/proc", "--chdir", "/"}
	script := "cd " + project + "; exec " + k.name
	if private {
		argv = append(argv, "--tmpfs", "/tmp", "--ro-bind", home, "/tmp/seed", "--tmpfs", home)
		script = "cp -a /tmp/seed/. " + home + "; " + script
	}
	return &agent{b.terminal(project, append(argv, "sh", "-c", "'"+script+"'")...), k, project}
}

// awaitRow waits for a row of an agent that passes a test.
func (b *box) awaitRow(k kind, what string, passes func(model.Session) bool) (row model.Session) {
	b.Helper()
	b.await(what, func() bool {
		return slices.ContainsFunc(b.rows(k), func(s model.Session) bool { row = s; return passes(s) })
	})
	return row
}

func (b *box) playSandboxed(k kind, private bool) {
	chatted := func() model.Session {
		task := b.sandboxed(k, private).chat()
		return b.awaitRow(k, "a row in a container is idle after the prompt", func(s model.Session) bool {
			return reading(s) == "live idle" && s.LastPrompt == task.prompt && strings.HasPrefix(s.Container, "bwrap")
		})
	}
	killed := chatted()
	b.kill(k.own()...)
	isDown := func(s model.Session) bool {
		return s.ID == killed.ID && s.Status == model.Stale && s.State == model.Down
	}
	// An MCP server keeps the sandbox alive.
	if b.awaitRow(k, "the killed session is down", isDown).Has(model.Leftovers) {
		b.act("stop", killed.ID, "--leftovers")
	}

	// The next sandbox has the same inner pids, and mostly the same namespace number.
	second := chatted()
	owner := k.own()[0]
	b.lists(second.Processes, owner)
	b.refused("resume", killed.ID, "--detach")
	if _, _, code := b.try("agentwall", "check", killed.ID); code != 10 {
		b.Fatalf("check exits with %d for the killed session, which is not stale", code)
	}
	b.act("stop", second.ID)
	b.gone("the second agent", owner)
}

func TestClaudeUnderBubblewrap(t *testing.T) {
	proctest.Need(t, "bwrap")
	for name, private := range map[string]bool{"shared": false, "private": true} {
		t.Run(name, func(t *testing.T) { scenario(t, func(b *box) { b.playSandboxed(claude, private) }) })
	}
}

func TestOtherAgentsUnderBubblewrap(t *testing.T) {
	proctest.Need(t, "bwrap")
	t.Run("a bare pid in a shared home", func(t *testing.T) { scenario(t, func(b *box) { b.playSandboxed(copilot, false) }) })
}
