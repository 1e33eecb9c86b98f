package act

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"agentwall/model"
	"agentwall/proc"
)

// Describe implements Launcher.
func (*Terminal) Describe() (string, error) { return "in this terminal", nil }

// Launch implements Launcher.
func (t *Terminal) Launch(_ string, command model.Command) (Launched, error) {
	cmd := proc.Cmd(context.Background(), command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.In, t.Out, t.Err
	f := &foreground{done: make(chan struct{})}
	// The terminal's Ctrl-C and Ctrl-\ are meant for the agent.
	keys := make(chan os.Signal, 1)
	signal.Notify(keys, syscall.SIGINT, syscall.SIGQUIT)
	if err := cmd.Start(); err != nil {
		signal.Stop(keys)
		return nil, err
	}
	go func() {
		f.err = cmd.Wait()
		signal.Stop(keys)
		close(f.done)
	}()
	return f, nil
}

const quitCleanly = "it exited at once, with code 0"

// foreground is an agent that has the caller's terminal.
type foreground struct {
	done chan struct{}
	err  error
}

func (*foreground) Where() string { return "this terminal" }

func (*foreground) WayThere() string  { return "" }
func (*foreground) LastWords() string { return "see its output" }

func (f *foreground) Release() { <-f.done }

func (*foreground) Close() {}

func (f *foreground) Ended() (cause string, ended bool) {
	select {
	case <-f.done:
	default:
		return "", false
	}
	if f.err != nil {
		return "it ended with " + f.err.Error(), true
	}
	return quitCleanly, true
}
