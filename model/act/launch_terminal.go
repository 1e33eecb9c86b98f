package act

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"agentwall/proc"
)

// Describe implements Launcher.
func (*Terminal) Describe() (string, error) { return "in this terminal", nil }

// Environment implements Launcher.
func (*Terminal) Environment() map[string]string { return proc.EnvMap(os.Environ()) }

// Launch implements Launcher.
func (t *Terminal) Launch(_ string, command proc.Command) (Launched, error) {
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
		if _ = cmd.Wait(); cmd.ProcessState != nil {
			f.exit = new(proc.ExitFromWait(int(cmd.ProcessState.Sys().(syscall.WaitStatus))))
		}
		signal.Stop(keys)
		close(f.done)
	}()
	return f, nil
}

// foreground is an agent that has the caller's terminal.
type foreground struct {
	done chan struct{}
	exit *proc.Exit
}

func (*foreground) Where() string { return "this terminal" }

func (*foreground) WayThere() string  { return "" }
func (*foreground) LastWords() string { return "see its output" }

func (f *foreground) Release() { <-f.done }

func (*foreground) Close() {}

func (f *foreground) Ended() (exit *proc.Exit, ended bool) {
	select {
	case <-f.done:
		return f.exit, true
	default:
		return nil, false
	}
}
