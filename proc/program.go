package proc

import (
	"path/filepath"
	"strings"
)

// Program is what a process runs. Argv and Env can hold secrets, so a Program
// is matched against and never shown or stored.
type Program struct {
	Exe  string
	Argv []string
	// Script is the resolved path of the file that an interpreter runs.
	Script string
	// Env holds only the variables that were asked for.
	Env map[string]string
}

// Base is the executable's usual name, whether or not it was since replaced on disk.
func (p Program) Base() string {
	if p.Exe == "" {
		return ""
	}
	return strings.TrimSuffix(UsualName(strings.TrimSuffix(p.Exe, " (deleted)")), ".exe")
}

// UsualName is a program's file name before Nix renamed it to put a wrapper in its place. NAME becomes .NAME-wrapped
// or .NAME-unwrapped, and a second wrapping adds an underscore or repeats the first.
func UsualName(path string) string {
	name := filepath.Base(path)
	for {
		hidden, isHidden := strings.CutPrefix(strings.TrimRight(name, "_"), ".")
		inner := strings.TrimSuffix(strings.TrimSuffix(hidden, "-wrapped"), "-unwrapped")
		if !isHidden || inner == hidden {
			return name
		}
		name = inner
	}
}

// Interpreted reports whether the executable is node, bun or python.
func (p Program) Interpreted() bool {
	base := p.Base()
	return base == "node" || base == "nodejs" || base == "bun" || strings.HasPrefix(strings.ToLower(base), "python")
}

// ScriptIndex is the place in Argv of what an interpreter runs, or 0.
func (p Program) ScriptIndex() int {
	if !p.Interpreted() {
		return 0
	}
	for i := 1; i < len(p.Argv); i++ {
		switch arg := p.Argv[i]; {
		case arg == "-c" || arg == "-e" || arg == "--eval" || arg == "-p" || arg == "--print":
			return 0
		case arg == "-r" || arg == "--require" || arg == "--import" || arg == "-X" || arg == "-W":
			i++
		case !strings.HasPrefix(arg, "-"):
			return i
		}
	}
	return 0
}

// Args are the program's own arguments, after any interpreter and script.
func (p Program) Args() []string {
	if len(p.Argv) == 0 {
		return nil
	}
	return p.Argv[p.ScriptIndex()+1:]
}

// PrivateTo is a variable that names the one home on whose wall a process may show. It keeps
// the stand-ins of the demo and of the tests out of a user's own history and alerts.
const PrivateTo = "AGENTWALL_PRIVATE_TO"
