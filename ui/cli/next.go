package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/terminal"
	"agentwall/proc/tmux"
	"agentwall/ui"
)

func (a *app) nextCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "next",
		Short: "Jump to the terminal of the session that needs you",
		Long: "next shows the tmux pane, or the window of kitty or GNU screen, of the session on this machine that most needs you.\n" +
			"From there it goes on to the one after, and so round them all. Outside tmux or screen it attaches to the first.\n" +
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
	stops := afterShown(rows)
	switch {
	case len(rows) == 0:
		a.remark("nothing needs you")
		return nil
	case len(stops) == 0:
		_, why := rows[0].OpenWindow()
		a.remark(rows[0].Name + " needs you, but " + why.Error())
		return nil
	}
	_, byKey := a.keyServer()
	canAttach := byKey || isTerminal(a.in)
	row, attach, err := jumpToFirst(stops, local.Jump, canAttach)
	// An attach lasts until the person leaves, so the turn is marked before it.
	if err == nil && (attach == nil || canAttach) {
		ui.MarkSeen(context.Background(), local, row)
	}
	if err == nil && attach != nil {
		err = a.attachTo(*attach)
	}
	if err != nil {
		hint := "`agentwall ls --json` has each session's terminal"
		if attach != nil || row.Pane != nil {
			hint = "run it at a terminal, or from a key of an attached tmux client"
		}
		return failed(fmt.Errorf("cannot jump to %s: %w", row.Name, err), hint)
	}
	return nil
}

// jumpToFirst passes over the stops that cannot be reached, which would otherwise hide all that follow them.
// If none can be, it returns what came of the first.
func jumpToFirst(
	stops []model.Session, jump func(model.Session) (*proc.Command, error), canAttach bool,
) (first model.Session, firstAttach *proc.Command, firstErr error) {
	for i, row := range stops {
		attach, err := jump(row)
		if err == nil && (attach == nil || canAttach) {
			return row, attach, nil
		}
		if i == 0 {
			first, firstAttach, firstErr = row, attach, err
		}
	}
	return first, firstAttach, firstErr
}

// afterShown lists a row for each window, from the one that follows the one in view, so that no place has to be remembered.
func afterShown(rows []model.Session) []model.Session {
	var stops []model.Session
	var windows []terminal.Window
	for _, row := range rows {
		if window, err := row.OpenWindow(); err == nil && !slices.Contains(windows, window) {
			stops, windows = append(stops, row), append(windows, window)
		}
	}
	// With none in view, the first is next.
	next := slices.IndexFunc(windows, terminal.Window.InView) + 1
	return slices.Concat(stops[next:], stops[:next])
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
