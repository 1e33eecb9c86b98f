package agents

import (
	"path/filepath"
	"strings"

	"agentwall/proc"
)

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
	pid, _ := proc.ParsePID(text)
	return pid
}

func suffixed(suffix string) func(string) bool {
	return func(name string) bool { return strings.HasSuffix(name, suffix) && !strings.HasPrefix(name, ".") }
}
