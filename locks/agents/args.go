package agents

import (
	"slices"
	"strings"

	"agentwall/proc"
)

// option finds the value of a flag, in the form with a space or with an equals sign.
func option(args []string, names ...string) string {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return ""
		case !slices.Contains(names, name):
		case joined:
			return value
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			return args[i+1]
		}
	}
	return ""
}

func hasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}

func firstArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// runsPackage reports an interpreter whose script lies in a package's folder.
func runsPackage(p proc.Program, folder string) bool {
	return strings.Contains(p.Script, "/"+folder+"/")
}

// onlyInforms reports arguments that print something and exit: the usual ones, and any more of an agent's own.
func onlyInforms(args []string, more ...string) bool {
	return hasFlag(args, append(more, "--help", "-h", "--version")...)
}
