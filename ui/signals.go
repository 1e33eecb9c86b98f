package ui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
)

type continuedMsg struct{}

// relaySignals covers those that Bubble Tea leaves alone, until ctx ends.
// While a resumed agent has the terminal, its keys' signals are not for us.
func (d *dashboard) relaySignals(ctx context.Context, program *tea.Program, end func()) {
	signals := make(chan os.Signal, 4)
	// A closed terminal ends a dashboard even under nohup.
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGCONT)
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
				case received != syscall.SIGQUIT || !d.lent.Load():
					end()
				}
			}
		}
	}()
}

// continued takes the terminal anew after a stop from outside, in which the shell has had it. After Ctrl-Z, Bubble Tea does that.
func (d *dashboard) continued() tea.Cmd {
	if d.suspended {
		d.suspended = false
		return nil
	}
	return tea.Exec(retake{}, nil)
}

// retake runs nothing. Bubble Tea lets go of the terminal before it, and sets it up and redraws after.
type retake struct{}

func (retake) Run() error          { return nil }
func (retake) SetStdin(io.Reader)  {}
func (retake) SetStdout(io.Writer) {}
func (retake) SetStderr(io.Writer) {}
