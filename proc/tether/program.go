package tether

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"agentwall/proc/safetext"
)

// A shell's exit codes.
const (
	notExecutable = 126
	notFound      = 127
	signalBase    = 128
)

// Find looks a program up as a shell does.
func Find(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err == nil || errors.Is(err, exec.ErrDot) {
		return path, nil
	}
	if !strings.Contains(name, "/") {
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
				return "", cannotStart(name, fs.ErrPermission)
			}
		}
	}
	return "", cannotStart(name, err)
}

func cannotStart(name string, err error) *Failure {
	// A whole command line that was quoted by mistake can hold a secret.
	if word, _, spaced := strings.Cut(name, " "); spaced {
		name = word + " …"
	}
	if name = safetext.Summary(name); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return &Failure{Code: notFound, Reason: name + ": command not found", Hint: "check the name, the PATH and any #! line; for a shell's syntax, use `-- sh -c '…'`"}
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return &Failure{Code: notExecutable, Reason: name + " cannot be run: " + err.Error(), Hint: "it must be a file that you may execute (chmod +x)"}
}
