package tmux

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"agentwall/proc"
	"agentwall/proc/safetext"
)

// Oldest is the oldest tmux that the tests run against.
const Oldest = "3.1"

// Version is what the tmux on the PATH calls itself, or "" if there is none that runs.
func Version() string {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "tmux", "-V").Output()
	return safetext.Summary(string(out))
}

// Private is a server of our own, which reads no config.
type Private struct{ Server }

// StartPrivate starts a server with one pane, and returns the pid of its command. Stop it even after an error.
func StartPrivate(socket string, argv []string) (Private, int, error) {
	s := Server{Socket: socket, Env: proc.Environ(map[string]string{"TMUX": "", "TMUX_PANE": ""}), noConfig: true}
	// The server outlasts the command, so that it can still answer for the key that ended it.
	out, err := s.run(
		slices.Concat([]string{"new-session", "-d", "-P", "-F", "#{pane_pid}", "--"}, argv),
		[]string{"new-window", "-d", "sleep", "60"})
	if err != nil {
		return Private{s}, 0, err
	}
	pid, err := proc.ParsePID(strings.TrimSpace(out))
	return Private{s}, pid, err
}

// Stop ends the server and what runs in it.
func (p Private) Stop() { _, _ = p.run([]string{"kill-server"}) }
