package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

// FuzzGitFiles takes the .git file of a linked worktree, and the HEAD that it may lead to.
func FuzzGitFiles(f *testing.F) {
	f.Add("gitdir: ../git\n", "ref: refs/heads/main\n")
	f.Add("gitdir: ../git/../git/", "0123456789abcdef")
	f.Add("gitdir: ", "")
	dir := f.TempDir()
	top := filepath.Join(dir, "top")
	proctest.Must(f, os.Mkdir(top, 0o700))
	proctest.Must(f, os.Mkdir(filepath.Join(dir, "git"), 0o700))
	f.Fuzz(func(t *testing.T, link, head string) {
		proctest.Must(t, os.WriteFile(filepath.Join(top, ".git"), []byte(link), 0o600))
		proctest.Must(t, os.WriteFile(filepath.Join(dir, "git", "HEAD"), []byte(head), 0o600))
		if place, found := readPlace(top); found && (!filepath.IsAbs(place.Project.Root) || strings.Contains(place.Branch, "\n")) {
			t.Errorf("got %+v", place)
		}
	})
}
