package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentwall/proc/safetext"
)

// lastWords is how many bytes of a failed command's output go into its error.
const lastWords = 300

// Environ is our environment with some changes. An empty value unsets a variable.
func Environ(changes map[string]string) []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, changed := changes[name]
		return changed
	})
	for name, value := range changes {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Cmd prepares a command, which is killed if ctx ends.
func Cmd(ctx context.Context, command Command) *exec.Cmd {
	cmd := exec.CommandContext(ctx, command.Argv[0], command.Argv[1:]...)
	cmd.Dir, cmd.Env = command.Dir, Environ(command.Env)
	return cmd
}

// RunToEnd runs a short command. Its error has the command's last words.
func RunToEnd(cmd *exec.Cmd) error {
	// A daemon that it starts must not keep us waiting on the pipe.
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if words := safetext.SummaryOfEnd(string(out), lastWords); words != "" {
		return fmt.Errorf("%w: %s", err, words)
	}
	return err
}

// KillChild kills a child of ours that has run for too long, with its descendants. A shell that was killed alone would
// leave the command that hangs behind. It does nothing to a process that is not our child.
func KillChild(pid int) error {
	child, presence := Lookup(pid)
	if presence != Present || child.PPID != os.Getpid() {
		return os.ErrProcessDone
	}
	all, err := listProcesses()
	children := map[int][]Process{}
	for _, p := range all {
		children[p.PPID] = append(children[p.PPID], p)
	}
	for tree := []Process{child}; len(tree) > 0; tree = tree[1:] {
		parent := tree[0]
		_ = Signal(parent.Identity, syscall.SIGKILL) // it may have just ended
		for _, p := range children[parent.PID] {
			if p.Start >= parent.Start {
				tree = append(tree, p)
			}
		}
		delete(children, parent.PID)
	}
	return err
}

// Command is a program to run, as an argv that no shell ever reads.
type Command struct {
	Argv []string
	Dir  string
	// Env sets variables; an empty value unsets one.
	Env map[string]string
	// Returns says that the command asks a daemon to start the agent, and exits.
	Returns bool
	// Silent says that the agent writes no claim until it is prompted, so its process must do as proof.
	Silent bool
	// Notes are sentences about the command that its plan must show.
	Notes []string
}
