package crush

import (
	"bytes"
	"os"
	"path/filepath"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

// maxProgram is several times the size of any Crush so far.
const maxProgram = 512 << 20

func resume(c locks.Conversation, _ string, _ *locks.Reader) (proc.Command, error) {
	if program := installed(c); lacksSessionFlag(program) {
		return proc.Command{}, &agents.Obstacle{
			Reason: program + " is older than Crush 0.51, and cannot be told which session to open",
			Hint:   "upgrade Crush, or start it in " + c.Cwd + " and pick the session with ctrl+s",
		}
	}
	return proc.Command{Argv: flagTable.Resume(c, "crush", "--session", c.SessionID), Dir: c.Cwd}, nil
}

// installed is the Crush that a resume would start, or "".
func installed(c locks.Conversation) string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if c.Env != nil {
		folders = append(filepath.SplitList(c.Env.Settings["PATH"]), folders...)
	}
	for _, folder := range folders {
		path := filepath.Join(folder, "crush")
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

// lacksSessionFlag looks for the help of the flags in the program itself, since a plan runs nothing and packagers
// strip the version. A wrapper script has the help of no flag, and gets the benefit of the doubt.
func lacksSessionFlag(program string) bool {
	content := locks.SlurpUpTo(program, maxProgram)
	return bytes.Contains(content, []byte("Custom crush data directory")) && !bytes.Contains(content, []byte("Continue a previous session"))
}
