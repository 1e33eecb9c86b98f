package act

import (
	"os/exec"
	"slices"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

// tmuxLauncher opens a new window: on the server that we run in, or else on the user's default one.
type tmuxLauncher struct{}

func (tmuxLauncher) Describe() (string, error) {
	if _, err := exec.LookPath("tmux"); err != nil {
		return "", refuse(model.CodeNoProgram, "install tmux, or resume in a terminal without --detach", "tmux is not on the PATH")
	}
	return "in a new tmux window", nil
}

func (tmuxLauncher) Environment() map[string]string {
	server, _ := tmux.Current()
	return proc.EnvMap(server.Environment())
}

func (tmuxLauncher) Launch(name string, command proc.Command) (Launched, error) {
	server, _ := tmux.Current()
	// If this starts the server, all its windows will inherit this environment.
	server.Env = proc.Environ(command.Env)
	window, err := server.Open(name, command.Dir, command.Argv)
	if err != nil {
		return nil, err
	}
	return window, nil
}

// oldPane types a command into the shell that the agent was started from, which may hold a key that no other has.
type oldPane struct{ pane tmux.Pane }

// findOldPane finds a session's pane, if that is still there and takes keys.
func findOldPane(terminal *locks.Terminal) (oldPane, bool) {
	if terminal == nil || len(terminal.Launchers) == 0 || !tmux.Ours(terminal.Socket) {
		return oldPane{}, false
	}
	server, first := tmux.Server{Socket: terminal.Socket}, terminal.Launchers[len(terminal.Launchers)-1]
	panes, _ := server.Panes()
	pane, listed := panes[first.PID]
	return oldPane{pane}, listed && proc.Running(first) && server.TakesKeys(pane.ID)
}

// backAtShell reports that one of the shells which the agent ran under is at its prompt.
func backAtShell(terminal *locks.Terminal) bool {
	return terminal != nil && slices.ContainsFunc(terminal.Launchers, proc.AtPrompt)
}

func (p oldPane) Describe() (string, error) { return "in its old pane " + p.pane.Label, nil }

// Environment is nil: what a shell has exported shows only in a command that it starts.
func (oldPane) Environment() map[string]string { return nil }

func (p oldPane) Launch(_ string, command proc.Command) (Launched, error) {
	window, err := tmux.Server{Socket: p.pane.Socket}.Type(p.pane, command.Argv)
	if err != nil {
		return nil, err
	}
	return window, nil
}
