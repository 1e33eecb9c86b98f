package scan

import (
	"testing"

	"agentwall/model/world"
	"agentwall/proc"
)

func TestTheTmuxSocketComesFromTheAgentWhereItsShellHidesIt(t *testing.T) {
	with := func(value string) *world.Process {
		return &world.Process{Program: proc.Program{Env: map[string]string{"TMUX": value}}}
	}
	for want, inPane := range map[string][]*world.Process{"agent's": {with("agent's"), {}}, "shell's": {with("agent's"), with("shell's")}} {
		if got := tmuxVariable(inPane); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
