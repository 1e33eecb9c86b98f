package cmdline

import (
	"slices"
	"strings"
)

// Option finds the value of a flag, in the form with a space or with an equals sign.
func Option(args []string, names ...string) string {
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

// Has reports any of these flags, with or without a value, in a command line that has no table.
func Has(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}

// First is the first word, or "".
func First(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// OnlyInforms reports arguments that print something and exit: the usual ones, and any more of an agent's own.
func OnlyInforms(args []string, more ...string) bool {
	return Has(args, append(more, "--help", "-h", "--version")...)
}

// Alphanumeric reports an ASCII letter or digit.
func Alphanumeric(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}
