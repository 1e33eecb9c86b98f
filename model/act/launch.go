package act

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
)

// Launcher starts a command somewhere. For a resume, that command is the starter, which then becomes the agent.
type Launcher interface {
	// Describe says where, for a plan, or refuses if that cannot be done.
	Describe() (string, error)
	// Environment is what a command would inherit there, as far as that can be known beforehand.
	Environment() map[string]string
	Launch(name string, command proc.Command) (Launched, error)
}

// Launched is a command that has been started.
type Launched interface {
	Where() string
	// WayThere says how a person gets to it, or "" if that is plain.
	WayThere() string
	// Ended reports that it is known to be over, and how if that is known too.
	Ended() (exit *proc.Exit, ended bool)
	LastWords() string
	// Release leaves it to the user. In the caller's terminal, that lasts until it exits.
	Release()
	// Close tidies up after one that has ended.
	Close()
}

// findProgram looks a program up on each of some PATHs in turn.
func findProgram(name string, paths ...string) (string, error) {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, dir := range filepath.SplitList(strings.Join(paths, ":")) {
			// A relative entry would lead to a program in whatever folder we happen to run in.
			if filepath.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, name))
			}
		}
	}
	for _, candidate := range candidates {
		if _, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(candidate)
		}
	}
	return "", refuse(model.CodeNoProgram, "install it, or run agentwall with the PATH that has it", name+" is not on the PATH")
}

// prepare finds a command's program on our own PATH, and gives it the scope's home.
func (c *Core) prepare(command proc.Command) (proc.Command, error) {
	return c.prepareAs(command, nil)
}

// prepareAs is prepare for an agent whose environment may be remembered. Its own PATH and settings then come first.
func (c *Core) prepareAs(command proc.Command, was *locks.Environment) (proc.Command, error) {
	var settings map[string]string
	if was != nil {
		settings = was.Settings
	}
	program, err := findProgram(command.Argv[0], settings["PATH"], os.Getenv("PATH"))
	if err != nil {
		return command, err
	}
	scope := c.Scope
	env := map[string]string{"PATH": os.Getenv("PATH"), "HOME": scope.Home}
	for _, agent := range c.Agents {
		// If agentwall was itself started by an agent, the new one must not pass for that one's child.
		for _, name := range agent.Traits().Marks {
			env[name] = ""
		}
		for _, name := range agent.Traits().Settings {
			if scope.Confined && was == nil {
				env[name] = scope.Env[name]
			}
		}
	}
	maps.Copy(env, settings)
	for name, value := range command.Env {
		// A variable that named the default profile is set again, since it can move other files.
		if value != "" || settings[name] == "" {
			env[name] = value
		}
	}
	command.Argv, command.Env = append([]string{program}, command.Argv[1:]...), env
	return command, nil
}

// underRun wraps a command in `agentwall run`, with the name and the fence that it had.
func (c *Core) underRun(command proc.Command, was locks.Conversation) (proc.Command, error) {
	self, err := c.ownProgram()
	wrapper := []string{self, "run", "--name=" + was.RunName}
	if was.Fenced {
		wrapper = append(wrapper, "--fence")
	}
	if scope := c.Scope; scope.Confined {
		wrapper = append(wrapper, "--home", scope.Home)
	} else {
		command.Env["XDG_STATE_HOME"] = scope.Env["XDG_STATE_HOME"]
	}
	command.Argv = slices.Concat(wrapper, []string{"--"}, command.Argv)
	return command, err
}

// runApart runs one of an agent's own short commands, where a daemon that it starts cannot hear our terminal's Ctrl-C.
func runApart(ctx context.Context, command proc.Command) error {
	cmd := proc.Cmd(ctx, command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return proc.RunToEnd(cmd)
}
