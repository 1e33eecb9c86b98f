package figures

import (
	"path/filepath"
	"strings"

	"agentwall/locks"
	"agentwall/proc/safetext"
)

type checkout struct{ top, branch string }

// findCheckout reads the branch from git's files, since running git would obey the project's own config.
func findCheckout(dir string) checkout {
	for ; ; dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if linked, ok := strings.CutPrefix(strings.TrimSpace(string(locks.Slurp(gitDir))), "gitdir: "); ok {
			if gitDir = linked; !filepath.IsAbs(linked) {
				gitDir = filepath.Join(dir, linked)
			}
		}
		if head := strings.TrimSpace(string(locks.Slurp(filepath.Join(gitDir, "HEAD")))); head != "" {
			branch, named := strings.CutPrefix(head, "ref: refs/heads/")
			if !named {
				branch = head[:min(8, len(head))]
			}
			return checkout{top: safetext.Clean(dir), branch: safetext.Summary(branch)}
		}
		if dir == filepath.Dir(dir) {
			return checkout{}
		}
	}
}
