package act

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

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
	unmarked := map[string]string{}
	for _, variable := range slices.Sorted(maps.Keys(command.Env)) {
		if value := command.Env[variable]; value == "" {
			unset, unmarked[variable] = append(unset, "-u", variable), ""
		} else {
			set = append(set, variable+"="+value)
		}
	}
	if strings.Contains(command.Argv[0], "=") {
		return nil, fmt.Errorf("env(1) would take %s for a variable", model.Clean(command.Argv[0]))
	}
	server, _ := tmux.Current()
	server.Env = proc.Environ(unmarked)
	window, err := server.Open(name, command.Dir, slices.Concat([]string{"env"}, unset, set, command.Argv))
	if err != nil {
		return nil, err
	}
	return window, nil
}
