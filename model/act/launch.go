package act

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentwall/model"
	"agentwall/proc/tmux"
)

// Launcher starts a resumed agent somewhere.
type Launcher interface {
	// Describe says where, for a plan, or refuses if that cannot be done.
	Describe() (string, error)
	Launch(name string, command model.Command) (Launched, error)
}

// Launched is an agent that has been started.
type Launched interface {
	Where() string
	// Ended reports whether it has exited already, and why.
	Ended() (cause string, ended bool)
	LastWords() string
	// Release leaves it to the user. In the caller's terminal, that lasts until it exits.
	Release()
	// Close tidies up after one that has ended.
	Close()
}

// prepare finds a command's program on our own PATH, and gives it the scope's home.
func (c *Core) prepare(command model.Command) (model.Command, error) {
	program, err := exec.LookPath(command.Argv[0])
	if err != nil {
		return command, refuse("install it, or run agentwall with the PATH that has it", model.Clean(command.Argv[0])+" is not on the PATH")
	}
	scope := c.scanner.Scope()
	env := map[string]string{"PATH": os.Getenv("PATH"), "HOME": scope.Home}
	for _, agent := range c.scanner.Agents() {
		// If agentwall was itself started by an agent, the new one must not pass for that one's child.
		for _, name := range agent.Traits().Marks {
			env[name] = ""
		}
		for _, name := range agent.Traits().Settings {
			if scope.Confined {
				env[name] = scope.Env[name]
			}
		}
	}
	maps.Copy(env, command.Env)
	command.Argv, command.Env = append([]string{program}, command.Argv[1:]...), env
	return command, nil
}

// underRun wraps a command in `agentwall run`.
func (c *Core) underRun(command model.Command, name string) (model.Command, error) {
	self, err := os.Executable()
	wrapper := []string{self, "run", "--name=" + name}
	if scope := c.scanner.Scope(); scope.Confined {
		wrapper = append(wrapper, "--home", scope.Home)
	} else {
		command.Env["XDG_STATE_HOME"] = scope.Env["XDG_STATE_HOME"]
	}
	command.Argv = slices.Concat(wrapper, []string{"--"}, command.Argv)
	return command, err
}

// Environ is our environment with a command's changes.
func Environ(command model.Command) []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, changed := command.Env[name]
		return changed
	})
	for name, value := range command.Env {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// runToEnd runs one of an agent's own short commands. Its error has the command's last words.
func runToEnd(ctx context.Context, command model.Command) error {
	cmd := exec.CommandContext(ctx, command.Argv[0], command.Argv[1:]...)
	// A daemon that it starts must not keep us waiting on the pipe, or hear our terminal's Ctrl-C.
	cmd.Dir, cmd.Env, cmd.WaitDelay, cmd.SysProcAttr = command.Dir, Environ(command), time.Second, &syscall.SysProcAttr{Setsid: true}
	out, err := cmd.CombinedOutput()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return fmt.Errorf("%w: %s", err, model.Summary(string(out[max(0, len(out)-300):])))
}

// tmuxLauncher opens a new window: on the server that we run in, or else on the user's default one.
type tmuxLauncher struct{}

func (tmuxLauncher) Describe() (string, error) {
	if _, err := exec.LookPath("tmux"); err != nil {
		return "", refuse("install tmux, or resume in a terminal without --detach", "tmux is not on the PATH")
	}
	return "in a new tmux window", nil
}

func (tmuxLauncher) Launch(name string, command model.Command) (Launched, error) {
	// The window gets the server's environment, which env(1) then corrects.
	var unset, set []string
	unmarked := model.Command{Env: map[string]string{}}
	for _, variable := range slices.Sorted(maps.Keys(command.Env)) {
		if value := command.Env[variable]; value == "" {
			unset, unmarked.Env[variable] = append(unset, "-u", variable), ""
		} else {
			set = append(set, variable+"="+value)
		}
	}
	if strings.Contains(command.Argv[0], "=") {
		return nil, fmt.Errorf("env(1) would take %s for a variable", model.Clean(command.Argv[0]))
	}
	server, _ := tmux.Current()
	server.Env = Environ(unmarked)
	window, err := server.Open(name, command.Dir, slices.Concat([]string{"env"}, unset, set, command.Argv))
	if err != nil {
		return nil, err
	}
	return window, nil
}

// Describe implements Launcher.
func (*Terminal) Describe() (string, error) { return "in this terminal", nil }

// Launch implements Launcher.
func (t *Terminal) Launch(_ string, command model.Command) (Launched, error) {
	cmd := exec.Command(command.Argv[0], command.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Dir, Environ(command), t.In, t.Out, t.Err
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

func (*foreground) Where() string     { return "this terminal" }
func (*foreground) LastWords() string { return "see its output" }
func (f *foreground) Release()        { <-f.done }
func (*foreground) Close()            {}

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
