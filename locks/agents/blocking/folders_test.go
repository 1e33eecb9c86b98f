package blocking

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc/proctest"
)

// confinedTo is a search under --home, with some files and folders in that home. A name with no text is a folder.
func confinedTo(t *testing.T, home string, files map[string]string) agents.Search {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(home, name)
		if text == "" {
			proctest.Must(t, os.MkdirAll(path, 0o700))
			continue
		}
		proctest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		proctest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return agents.Search{Site: agents.Site{Home: home, Roots: []string{home + "/.claude"}, Files: &locks.Reader{}}}
}

func TestNoFolderIsSearchedInAHomeThatDoesNotAnswer(t *testing.T) {
	site := confinedTo(t, t.TempDir(), nil)
	if got := stateHome(site); !slices.Equal(got, []string{site.Home + "/.local/state"}) {
		t.Errorf("got %q", got)
	}
	if site.Roots = nil; len(stateHome(site)) > 0 {
		t.Errorf("with no profile, got %q", stateHome(site))
	}
}

func TestARecordedProjectIsSearchedOnlyIfItIsInReach(t *testing.T) {
	home, outside := t.TempDir(), t.TempDir()
	known, recorded, silent := home+"/known", home+"/recorded", home+"/silent"
	site := confinedTo(t, home, map[string]string{
		"known": "", "recorded": "", "silent": "",
		".claude.json": fmt.Sprintf(`{"projects":{%q:{},%q:{},%q:{},%q:{},"relative":{}}}`, known, recorded, silent, outside),
	})
	site.Workspaces = []string{known}
	site.Silent = func(dir string) bool {
		if !filepath.IsAbs(dir) {
			t.Errorf("the file system of %q was asked", dir)
		}
		return dir == silent
	}
	if got := claudeProjects(site); !slices.Equal(got, []string{known, recorded}) {
		t.Errorf("got %q", got)
	}
}

func TestAProjectLeadsToItsRepositoryButNotOutOfTheHome(t *testing.T) {
	home, outside := t.TempDir(), t.TempDir()
	proctest.Must(t, os.Mkdir(outside+"/.git", 0o700))
	site := confinedTo(t, home, map[string]string{
		"main/.git/modules/part": "", "main/src": "", "plain": "",
		"main/part/.git": "gitdir: ../.git/modules/part\n",
		"topic/.git":     "gitdir: " + home + "/main/.git/worktrees/topic\n",
		"astray/.git":    "gitdir: " + outside + "/.git\n",
	})
	for project, want := range map[string][]string{
		home + "/main/src":  {home + "/main/.git"},
		home + "/topic":     {home + "/main/.git"},
		home + "/main/part": {home + "/main/.git/modules/part"},
		home + "/astray":    nil,
		home + "/plain":     nil,
		// A workspace is searched wherever it is.
		outside: {outside + "/.git"},
	} {
		if site.Workspaces = []string{project}; !slices.Equal(repositories(site), want) {
			t.Errorf("%s leads to %q, want %q", project, repositories(site), want)
		}
	}
}
