package fleet

import (
	"context"
	"os/exec"
	"slices"
	"syscall"

	"al.essio.dev/pkg/shellescape"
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
	if command := f.reach.Commands[host]; command != nil {
		return p.over(detached(slices.Concat(command, serve)))
	}
	p.ssh = &sshLogin{host: host}
	p.serve = func(ctx context.Context) error { return p.ssh.serve(ctx, serve, p.receive) }
	return p
}

// detached runs an argv in a session of its own, where it can neither draw over the dashboard nor get the dashboard's Ctrl-C.
func detached(argv []string) func(context.Context) *exec.Cmd {
	return func(ctx context.Context) *exec.Cmd {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		return cmd
	}
}
