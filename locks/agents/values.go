package agents

import (
	"path/filepath"
	"strings"

	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// ValidID reports a session id that is safe as an argument and as a file name.
func ValidID(id string) bool {
	if id == "" || len(id) > 128 || strings.ContainsRune("._-", rune(id[0])) {
		return false
	}
	return !strings.ContainsFunc(id, func(r rune) bool { return !cmdline.Alphanumeric(r) && !strings.ContainsRune("._-", r) })
}

// AsSessionID passes a valid id, and turns any other into "".
func AsSessionID(id string) string {
	if ValidID(id) {
		return id
	}
	return ""
}

// AsUUID passes a UUID, and turns a name, an index or a search term into "".
func AsUUID(id string) string {
	if len(id) == 36 && strings.Count(id, "-") == 4 && strings.Trim(id, "0123456789abcdefABCDEF-") == "" {
		return AsSessionID(id)
	}
	return ""
}

// AsFolder passes an absolute path, and turns any other into "".
func AsFolder(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return ""
}

// AsPID is the pid in a piece of a name or a variable, or 0.
func AsPID(text string) int {
	if text == "" || text == "." {
		return 0
	}
	pid, _ := proc.ParsePID(text)
	return pid
}

// Suffixed matches the names that end in a suffix and are not hidden.
func Suffixed(suffix string) func(string) bool {
	return func(name string) bool { return strings.HasSuffix(name, suffix) && !strings.HasPrefix(name, ".") }
}

// RunsPackage reports an interpreter whose script lies in a package's folder.
func RunsPackage(p proc.Program, folder string) bool {
	// Nix puts a package's bundle in a folder that has its name without the scope.
	inNixStore := strings.HasPrefix(p.Script, "/nix/store/") && strings.Contains(p.Script, "/share/"+filepath.Base(folder)+"/")
	return inNixStore || strings.Contains(p.Script, "/"+folder+"/")
}
