package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"agentwall/model"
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
func Cmd(ctx context.Context, command model.Command) *exec.Cmd {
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
	if words := model.SummaryOfEnd(string(out), lastWords); words != "" {
		return fmt.Errorf("%w: %s", err, words)
	}
	return err
}
