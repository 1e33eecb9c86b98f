package project

import (
	"os"
	"path/filepath"
	"strings"

	"agentwall/locks"
)

// Place is where a folder lies.
type Place struct {
	Project Project
	// Checkout is the top of the work tree that holds the folder, and Branch what is checked out there. Both may be empty.
	Checkout, Branch string
}

// readPlace climbs from a folder to the first repository. It reports false if there is none.
func readPlace(dir string) (Place, bool) {
	for ; ; dir = filepath.Dir(dir) {
		gitDir, linked := gitDirOf(dir)
		head := firstLine(filepath.Join(gitDir, "HEAD"))
		shared := sharedGitDir(gitDir)
		switch {
		// A worktree that git has pruned has lost its HEAD, but still names its repository.
		case head != "" || linked && shared != gitDir:
			return Place{Project: ownerOf(shared), Checkout: dir, Branch: branchOf(head)}, true
		case isGitDir(dir):
			return Place{Project: ownerOf(sharedGitDir(dir))}, true
		case dir == filepath.Dir(dir):
			return Place{}, false
		}
	}
}

// gitDirOf is where git would keep the files of a work tree. In a linked worktree or a submodule, .git is a file that names the place.
func gitDirOf(top string) (gitDir string, linked bool) {
	gitDir = filepath.Join(top, ".git")
	target, linked := strings.CutPrefix(firstLine(gitDir), "gitdir: ")
	switch {
	case !linked:
		return gitDir, false
	case filepath.IsAbs(target):
		return filepath.Clean(target), true
	}
	return filepath.Join(top, target), true
}

// sharedGitDir is the outermost repository that keeps gitDir among its worktrees or its submodules.
func sharedGitDir(gitDir string) string {
	shared := gitDir
	for dir := gitDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if name := filepath.Base(dir); (name == "worktrees" || name == "modules") && isGitDir(filepath.Dir(dir)) {
			shared = filepath.Dir(dir)
		}
	}
	return shared
}

func isGitDir(dir string) bool {
	objects, err := os.Stat(filepath.Join(dir, "objects"))
	return err == nil && objects.IsDir() && firstLine(filepath.Join(dir, "HEAD")) != ""
}

// ownerOf is the project of a repository. A hidden one, such as .git or .bare, is named after the folder that holds it.
func ownerOf(gitDir string) Project {
	if name := filepath.Base(gitDir); name == ".git" || name == ".bare" {
		gitDir = filepath.Dir(gitDir)
	}
	return Project{resolved(gitDir)}
}

// resolved follows symlinks, so that a project has one root by whichever way it is reached.
func resolved(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}

// branchOf is the branch that HEAD names, or else the start of its commit.
func branchOf(head string) string {
	branch, named := strings.CutPrefix(head, "ref: refs/heads/")
	switch {
	case !named:
		return head[:min(8, len(head))]
	// A repository in the reftable format has this placeholder, and keeps its real HEAD in a binary table.
	case branch == ".invalid":
		return ""
	}
	return branch
}

func firstLine(path string) string {
	line, _, _ := strings.Cut(string(locks.Slurp(path)), "\n")
	return strings.TrimSpace(line)
}
