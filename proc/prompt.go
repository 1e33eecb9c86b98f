package proc

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

var shells = []string{"bash", "zsh", "fish", "sh", "dash", "ash", "ksh", "ksh93", "mksh", "tcsh", "csh"}

// AtPrompt reports that a process is an interactive shell, and that none of its jobs has the terminal.
func AtPrompt(id Identity) bool {
	p, _ := Lookup(id.PID)
	if p.Identity != id || p.Zombie || p.Stopped || foregroundGroup(id.PID) != id.PID {
		return false
	}
	argv, _ := (&process.Process{Pid: int32(id.PID)}).CmdlineSlice()
	return isInteractiveShell(argv)
}

// isInteractiveShell is false for a shell that runs a script or a -c command, which would take typed text for its input.
func isInteractiveShell(argv []string) bool {
	// A login shell has a dash before its name.
	if len(argv) == 0 || !slices.Contains(shells, strings.TrimPrefix(filepath.Base(argv[0]), "-")) {
		return false
	}
	for i := 1; i < len(argv); i++ {
		if arg := argv[i]; arg == "--rcfile" || arg == "--init-file" {
			i++
		} else if !strings.HasPrefix(arg, "-") {
			return false
		}
	}
	return true
}
