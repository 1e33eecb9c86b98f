package probe

import (
	"context"
	"slices"
	"strings"

	"agentwall/proc"
	"agentwall/proc/tmux"
)

// checkTmux finds a child's pane on a private server, reads it, and ends the child with a key, as an answer is given.
func (p Prober) checkTmux(ctx context.Context, socket string) Result {
	const name = "tmux"
	version := tmux.Version()
	if version == "" {
		return lacks(name, "not on the PATH: no panes, and no resume --detach")
	}
	failed := func(what string) Result {
		return lacks(name, version+": "+what+" (agentwall needs tmux "+tmux.Oldest+" or later)")
	}
	server, pid, err := tmux.StartPrivate(socket, append(slices.Clone(p.Argv), ""))
	defer server.Stop()
	if err != nil {
		return untried(name, err)
	}
	var process proc.Process
	panes, _ := server.Panes()
	pane, listed := panes[pid]
	if !listed || !p.eventually(ctx, func() bool {
		process, _ = p.Kernel.Lookup(pid)
		return process.TTY != 0 && tmux.SocketOf(p.Kernel.Environment(process.Identity)["TMUX"]) == socket
	}) {
		return failed("a child's pane was not found, so there is no pane, jump, wall or `next`")
	}
	var rows []string
	if !p.eventually(ctx, func() bool {
		shown, _ := server.Read(pane.ID)
		rows = shown.Lines
		return strings.Contains(strings.Join(rows, "\n"), greeting)
	}) {
		return failed("a pane cannot be read, so there is no wall, and no answer by keys")
	}
	err = server.Press(pane.ID, tmux.Condition{Rows: rows, Check: func() error { return nil }}, "C-d")
	if err != nil || !p.eventually(ctx, func() bool { return !proc.IsRunning(p.Kernel, process.Identity) }) {
		return failed("a key did not reach its pane, so approve, deny, interrupt and send by keys do not work")
	}
	return works(name, version+": a child's pane was found and read, and took a key")
}
