package fleet

import (
	"context"
	"os/exec"
	"slices"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"agentwall/proc"
)

// remotePath adds the places that a shell which is not interactive often lacks.
const remotePath = `PATH="$PATH:$HOME/go/bin:$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin"`

// remoteCommand is an argv as the one string that ssh hands to the login shell. Every word stays text.
func remoteCommand(argv []string) string {
	return shellescape.QuoteCommand(append([]string{"sh", "-c", remotePath + ` exec "$@"`, "sh"}, argv...))
}

// hostPeer reaches a host with its command, or else with the user's own ssh and its config. The flags go to agentwall there.
func (f *Fleet) hostPeer(host string, flags []string) *peer {
	p := newPeer(host, f.change.Send)
	p.host = host
	serve := append([]string{"agentwall", ServeCommand}, flags...)
	argv := []string{
		"ssh", "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none",
		"--", host, remoteCommand(serve),
	}
	if command := f.reach.Commands[host]; command != nil {
		argv = slices.Concat(command, serve)
	}
	return p.over(func(ctx context.Context) *exec.Cmd {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		// In a session of its own, ssh can neither draw over the dashboard nor get the dashboard's Ctrl-C.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		return cmd
	})
}

// attachTo is the command that runs a host's attach in this terminal.
func attachTo(host string, argv []string) *proc.Command {
	return &proc.Command{Argv: []string{"ssh", "-t", "-o", "RemoteCommand=none", "--", host, remoteCommand(argv)}}
}
