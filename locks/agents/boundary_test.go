package agents

import (
	"strings"
	"testing"

	"agentwall/proc"
	"agentwall/proc/fence"
)

func TestABoundaryIsToldFromItsLookalikes(t *testing.T) {
	for line, want := range map[string]Boundary{
		"ssh -M box":                   SSHMaster,
		"ssh -oControlMaster=yes box":  SSHMaster,
		"ssh -oControlMaster=true box": SSHMaster,
		"ssh -oControlMaster=auto box": "",
		"ssh -fN box":                  "",
		"ssh -lMax box":                "",
		"ssh VM":                       "",
		"gcc -M main.c":                "",
	} {
		argv := strings.Fields(line)
		if got := BoundaryOf(argv[0], proc.Program{Exe: "/usr/bin/" + argv[0], Argv: argv}); got != want {
			t.Errorf("%s is %q, want %q", line, got, want)
		}
	}
	if got := BoundaryOf("vi", proc.Program{Exe: "/usr/bin/python3", Script: "/home/dev/vi"}); got != "" {
		t.Errorf("a script called vi is %q", got)
	}
	if got := BoundaryOf(fence.SupervisorName, proc.Program{Exe: "/usr/bin/agentwall"}); got != FenceSupervisor {
		t.Errorf("the supervisor of a fence is %q", got)
	}
}
