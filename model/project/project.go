// Package project says which project a folder belongs to. A repository, its worktrees and its submodules are one project,
// and a folder in no repository is a project by itself. It reads git's files and never runs git, which would obey
// the repository's own config.
package project

import (
	"cmp"
	"path/filepath"
	"strings"

	"agentwall/model"
)

// Project is known by its root: the main work tree, a bare repository, or a folder that is in no repository.
// The zero value is no project.
type Project struct{ Root string }

// Name is what a person calls the project. Two projects can have one name: see Labels.
func (p Project) Name() string {
	if p.Root == "" {
		return ""
	}
	name := filepath.Base(p.Root)
	return cmp.Or(strings.TrimSuffix(name, ".git"), name)
}

// ByPath is the project of a folder that cannot be read, as far as its path tells.
func ByPath(dir string) Project {
	root, _, _ := strings.Cut(dir, "/.claude/worktrees/")
	return Project{root}
}

// Of is the project of a row. A row from an agentwall that knew no projects is judged by its paths.
func Of(row model.Session) Project {
	if row.ProjectRoot != "" {
		return Project{row.ProjectRoot}
	}
	return ByPath(cmp.Or(row.Checkout, row.Cwd))
}
