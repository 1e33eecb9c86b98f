package demo

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"agentwall/model/act"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

// tmuxConfig has a way back that needs no prefix key, since a tmux around the demo would take that.
const tmuxConfig = `set -g default-shell /bin/sh
set -s escape-time 10
bind -n C-d detach-client
set -g status-left ' #W '
set -g status-left-length 30
set -g status-right ' Ctrl-D goes back to the dashboard '
set -g window-status-format ''
set -g window-status-current-format ''
`

// longestSocket is the longest path that a Unix socket can have on every system.
const longestSocket = 103

func serverOf(home string) tmux.Server {
	return tmux.Server{Socket: filepath.Join(home, "tmux"), Env: environment(home)}
}

func tmuxCommand(home string, args ...string) *exec.Cmd {
	server := serverOf(home)
	cmd := exec.Command(filepath.Join(home, "bin", "tmux"), append([]string{"-u", "-S", server.Socket}, args...)...)
	cmd.Dir, cmd.Env = home, server.Env
	return cmd
}

// newLauncher starts the private tmux server, if there can be one. Its first window only keeps it running.
func (p *Playground) newLauncher() (act.Launcher, error) {
	if !installed("tmux") || len(serverOf(p.home).Socket) > longestSocket {
		return unseen{p.home}, nil
	}
	config := filepath.Join(p.home, ".tmux.conf")
	if err := write(config, tmuxConfig); err != nil {
		return nil, err
	}
	start := tmuxCommand(p.home, "-f", config, "new-session", "-d", "-s", "demo", "-x", "80", "-y", "24",
		"--", p.self, StandInCommand, toolRole, "demo")
	if out, err := start.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("tmux did not start: %w: %s", err, strings.TrimSpace(string(out)))
	}
	return inPanes{serverOf(p.home)}, nil
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// closePanes ends the private server, with the shells that stay in its panes. It fails only where there is none.
func closePanes(home string) { _ = tmuxCommand(home, "kill-server").Run() }

// inPanes gives each agent a window of the private server.
type inPanes struct{ server tmux.Server }

func (inPanes) Describe() (string, error)      { return "in a window of the demo's tmux", nil }
func (inPanes) Environment() map[string]string { return nil }

func (l inPanes) Launch(name string, command proc.Command) (act.Launched, error) {
	opened, err := l.server.Open(name, command.Dir, command.Argv)
	if err != nil {
		return nil, err
	}
	return window{opened}, nil
}

type window struct{ *tmux.Window }

// WayThere is plain: the dashboard jumps there.
func (window) WayThere() string { return "" }

// unseen runs agents without a terminal.
type unseen struct{ home string }

func (unseen) Describe() (string, error)      { return "as a stand-in", nil }
func (unseen) Environment() map[string]string { return nil }

func (l unseen) Launch(_ string, command proc.Command) (act.Launched, error) {
	c, err := startUnseen(l.home, command.Dir, command.Argv...)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// child is a stand-in without a terminal.
type child struct {
	proc.Identity
	done chan struct{}
}

func (*child) Where() string     { return "the demo" }
func (*child) WayThere() string  { return "" }
func (*child) LastWords() string { return "" }
func (*child) Release()          {}
func (*child) Close()            {}

func (c *child) Ended() (exit *proc.Exit, ended bool) {
	select {
	case <-c.done:
		return nil, true
	default:
		return nil, false
	}
}
