package act

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentwall/model"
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
