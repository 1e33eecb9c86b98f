package ui

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"agentwall/proc"
)

// terminal tracks how the dashboard gives up its terminal: to another program, to the shell, or for good.
type terminal struct {
	// lent is set while another program has the terminal.
	lent atomic.Bool
	// suspended is set from a Ctrl-Z until we are continued.
	suspended bool
	// quitByKey tells a person's quit from an end by a signal.
	quitByKey bool
}

func (t *terminal) quit() tea.Cmd {
	t.quitByKey = true
	return tea.Quit
}

func (t *terminal) suspend() tea.Cmd {
	t.suspended = true
	return tea.Suspend
}

func (t *terminal) isAway() bool { return t.suspended || t.lent.Load() }

// lend marks the terminal as another program's, until the callback that it returns is called.
func (t *terminal) lend(after tea.ExecCallback) tea.ExecCallback {
	t.lent.Store(true)
	return func(err error) tea.Msg {
		t.lent.Store(false)
		return after(err)
	}
}

func (t *terminal) attach(command proc.Command, after tea.ExecCallback) tea.Cmd {
	return tea.ExecProcess(proc.Cmd(context.Background(), command), t.lend(after))
}

type (
	continuedMsg struct{}
	resizedMsg   struct{}
)

// relaySignals handles the signals that Bubble Tea leaves alone, until ctx ends.
func (t *terminal) relaySignals(ctx context.Context, program *tea.Program, end func()) {
	signals := make(chan os.Signal, 4)
	// A closed terminal ends a dashboard even under nohup.
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGCONT, syscall.SIGWINCH)
	go func() {
		for {
			select {
			case <-ctx.Done():
				signal.Stop(signals)
				return
			case received := <-signals:
				switch {
				case received == syscall.SIGCONT:
					go program.Send(continuedMsg{})
				case received == syscall.SIGWINCH:
					go program.Send(resizedMsg{})
				// While the terminal is lent, Ctrl-\ is meant for the other program.
				case received != syscall.SIGQUIT || !t.lent.Load():
					end()
				}
			}
		}
	}()
}
