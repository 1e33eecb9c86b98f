package act

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"agentwall/model"
	"agentwall/proc"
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
	// WayThere says how a person gets to it, or "" if that is plain.
	WayThere() string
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

// runApart runs one of an agent's own short commands, where a daemon that it starts cannot hear our terminal's Ctrl-C.
func runApart(ctx context.Context, command model.Command) error {
	cmd := proc.Cmd(ctx, command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return proc.RunToEnd(cmd)
}
