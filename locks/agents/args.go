package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/model"
)

// arity is how many values a flag takes.
type arity int

const (
	noValue arity = iota
	oneValue
	manyValues
)

// allowList is the launch flags that a resume repeats. None of them carries a secret, a prompt or a command.
type allowList map[string]arity

// filter keeps the allowed flags with their values, and nothing else.
func (allowed allowList) filter(args []string) []string {
	kept := []string{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, joined := strings.Cut(args[i], "=")
		takes, ok := allowed[name]
		if !ok {
			continue
		}
		flag := []string{args[i]}
		for !joined && takes != noValue && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			i++
			if flag = append(flag, args[i]); takes == oneValue {
				break
			}
		}
		complete := joined || takes == noValue || len(flag) > 1
		if complete && !slices.ContainsFunc(flag, suspect) {
			kept = append(kept, flag...)
		}
	}
	return kept
}

func suspect(arg string) bool { return model.Redact(model.Clean(arg)) != arg }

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
func runsPackage(p model.Program, folder string) bool {
	return strings.Contains(p.Script, "/"+folder+"/")
}

// ValidID reports a session id that is safe as an argument and as a file name.
func ValidID(id string) bool {
	if id == "" || len(id) > 128 || strings.ContainsRune("._-", rune(id[0])) {
		return false
	}
	return !strings.ContainsFunc(id, func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune("._-", r) })
}

func alphanumeric(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}

// sessionID passes a valid id, and turns any other into "".
func sessionID(id string) string {
	if ValidID(id) {
		return id
	}
	return ""
}

// uuid passes a UUID, and turns a name, an index or a search term into "".
func uuid(id string) string {
	if len(id) == 36 && strings.Count(id, "-") == 4 && strings.Trim(id, "0123456789abcdefABCDEF-") == "" {
		return sessionID(id)
	}
	return ""
}

// folder passes an absolute path, and turns any other into "".
func folder(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return ""
}

// pidIn is the pid in a piece of a name or a variable, or 0.
func pidIn(text string) int {
	if text == "" || text == "." {
		return 0
	}
	pid, _ := model.ParsePID(text)
	return pid
}

func suffixed(suffix string) func(string) bool {
	return func(name string) bool { return strings.HasSuffix(name, suffix) && !strings.HasPrefix(name, ".") }
}
