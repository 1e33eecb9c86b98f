package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/tmux"
	"agentwall/ui"
)

func (a *app) nextCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "next",
		Short: "Jump to the tmux pane of the session that needs you",
		Long: "next shows the pane of the session on this machine that most needs you. From that pane it goes on\n" +
			"to the one after, and so round them all. Outside tmux it attaches to the first.\n" +
			"A finished turn that it shows counts as seen.",
		Example: "  agentwall next\n  tmux bind-key N run-shell 'agentwall next'",
		Args:    noArguments,
		RunE:    func(*cobra.Command, []string) error { return a.next() },
	}
}

func (a *app) next() error {
	local, err := a.open()
	if err != nil {
		return err
	}
	rows := needing(local.Snapshot())
	row, ok := afterShown(rows)
	switch {
	case len(rows) == 0:
		a.remark("nothing needs you")
		return nil
	case !ok && rows[0].PaneUnknown:
		a.remark(rows[0].Name + " needs you, but it cannot be told which tmux pane shows it: open agentwall")
		return nil
	case !ok:
		a.remark(rows[0].Name + " needs you, but is in no tmux pane: open agentwall")
		return nil
	}
	attach, err := local.Jump(row)
	// An attach lasts until the person leaves, so the turn is marked before it.
	if _, byKey := a.keyServer(); err == nil && (attach == nil || byKey || isTerminal(a.in)) {
		ui.MarkSeen(context.Background(), local, row)
	}
	if err == nil && attach != nil {
		err = a.attachTo(*attach)
	}
	if err != nil {
		return failed(fmt.Errorf("cannot jump to %s: %w", row.Name, err), "run it at a terminal, or from a key of an attached tmux client")
	}
	return nil
}

// afterShown picks the row whose pane follows the one in view, so that no place has to be remembered.
func afterShown(rows []model.Session) (model.Session, bool) {
	var stops []model.Session
	find := func(socket, pane string) int {
		return slices.IndexFunc(stops, func(row model.Session) bool { return row.Pane.Socket == socket && row.Pane.ID == pane })
	}
	for _, row := range rows {
		if row.Pane != nil && find(row.Pane.Socket, row.Pane.ID) < 0 {
			stops = append(stops, row)
		}
	}
	if len(stops) == 0 {
		return model.Session{}, false
	}
	at := -1
	if server, inside := tmux.Current(); inside && tmux.Ours(server.Socket) {
		pane, _ := server.Shown() // with none in view, the first is next
		at = find(server.Socket, pane)
	}
	return stops[(at+1)%len(stops)], true
}

// keyServer is the tmux server whose key binding runs us, with no terminal of our own.
func (a *app) keyServer() (tmux.Server, bool) {
	server, inside := tmux.Current()
	return server, inside && !isTerminal(a.in) && tmux.Ours(server.Socket)
}

func (a *app) attachTo(attach proc.Command) error {
	if server, ok := a.keyServer(); ok {
		return server.HandOver(attach.Argv)
	}
	cmd := proc.Cmd(context.Background(), attach)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.in, a.out, a.errOut
	return cmd.Run()
}

// remark uses the status line under a key binding, where tmux would cover the pane with anything printed.
func (a *app) remark(text string) {
	if server, ok := a.keyServer(); !ok || server.Say(text) != nil {
		fmt.Fprintln(a.out, text)
	}
}
