package blocking

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

func profiles(site agents.Search) []string { return site.Roots }

// besideProfiles are the folders that hold the profiles, or the database that stands for one.
func besideProfiles(site agents.Search) (dirs []string) {
	for _, root := range site.Roots {
		dirs = append(dirs, filepath.Dir(root))
	}
	return dirs
}

// under is a folder of the home, which a variable of the caller's may move. A home that does not answer has no profiles.
func under(variable, standard string) func(agents.Search) []string {
	return func(site agents.Search) []string {
		if len(site.Roots) == 0 {
			return nil
		}
		dir := cmp.Or(agents.AsFolder(site.Site.Env[variable]), filepath.Join(site.Home, standard))
		return slices.DeleteFunc([]string{dir}, site.IsSilent)
	}
}

var stateHome = under("XDG_STATE_HOME", ".local/state")

func workspaces(site agents.Search) []string { return site.Workspaces }

// claudeProjects adds to the workspaces the folders that Claude Code has been used in, since a lock outlasts all else of a session.
func claudeProjects(site agents.Search) []string {
	dirs := slices.Clone(site.Workspaces)
	for _, root := range site.Roots {
		recorded := site.Files.Searched("projects of "+root, func() (found []string) {
			for _, config := range []string{filepath.Join(root, ".claude.json"), root + ".json"} {
				for dir := range gjson.GetBytes(locks.Slurp(config), "projects").ForEach {
					found = append(found, agents.AsFolder(dir.Str))
				}
			}
			return found
		})
		for _, dir := range recorded {
			if dir != "" && !slices.Contains(site.Workspaces, dir) && !site.IsSilent(dir) && site.Reaches(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// repositories are the git folders of the projects. All the worktrees of a repository lead to the same one.
func repositories(site agents.Search) (dirs []string) {
	for _, project := range claudeProjects(site) {
		dirs = append(dirs, site.Files.Searched("repository of "+project, func() []string {
			dir := gitFolder(project)
			if dir != filepath.Join(project, ".git") && !site.Reaches(dir) {
				return nil
			}
			return []string{dir}
		})...)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func gitFolder(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, ".git")
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return path
		}
		target, ok := strings.CutPrefix(strings.TrimSpace(string(locks.Slurp(path))), "gitdir: ")
		if !ok {
			continue
		}
		target = cmp.Or(agents.AsFolder(target), filepath.Join(dir, target))
		if parent := filepath.Dir(target); filepath.Base(parent) == "worktrees" {
			return filepath.Dir(parent)
		}
		return target
	}
	return ""
}
