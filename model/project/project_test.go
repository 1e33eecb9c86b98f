package project

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/model/history"
)

// repositories has git make a project of each shape in a new folder, and returns the folder.
func repositories(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top := resolved(t.TempDir())
	for line := range strings.Lines(`init -b main billing
		-C billing commit --allow-empty -m first
		-C billing worktree add -b retry ../trees/retry
		-C billing worktree add -b inner .claude/worktrees/inner
		clone billing library
		-C billing -c protocol.file.allow=always submodule add ../library vendor/library
		clone --bare billing web.git
		-C web.git worktree add -b dark ../trees/dark
		clone --bare billing search/.bare
		-C search/.bare worktree add ../main main`) {
		git := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=dev -c user.email=dev@example.com "+line)...)
		git.Dir, git.Env = top, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top, "GIT_CONFIG_NOSYSTEM=1"}
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, output)
		}
	}
	return top
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestARepositoryAndItsWorktreesAreOneProject(t *testing.T) {
	top := repositories(t)
	must(t, os.MkdirAll(filepath.Join(top, "trees/retry/src"), 0o700))
	must(t, os.Mkdir(filepath.Join(top, "notes"), 0o700))
	must(t, os.Symlink("billing", filepath.Join(top, "link")))
	finder := NewFinder(history.Open(filepath.Join(top, "state")))
	for dir, want := range map[string]struct{ root, name, branch string }{
		"billing":                         {"billing", "billing", "main"},
		"link":                            {"billing", "billing", "main"},
		"trees/retry/src":                 {"billing", "billing", "retry"},
		"billing/.claude/worktrees/inner": {"billing", "billing", "inner"},
		"billing/vendor/library":          {"billing", "billing", "main"},
		"billing/deleted":                 {"billing", "billing", ""},
		"library":                         {"library", "library", "main"},
		"trees/dark":                      {"web.git", "web", "dark"},
		"search/main":                     {"search", "search", "main"},
		"notes":                           {"notes", "notes", ""},
		"gone/.claude/worktrees/inner":    {"gone", "gone", ""},
	} {
		got := finder.Find(filepath.Join(top, dir))
		if got.Project.Root != filepath.Join(top, want.root) || got.Project.Name() != want.name || got.Branch != want.branch {
			t.Errorf("%s is %+v, named %s; want %+v", dir, got, got.Project.Name(), want)
		}
	}
	if got := finder.Find("billing"); got != (Place{}) {
		t.Errorf("a relative path is %+v, want no place", got)
	}
}

func TestARemovedWorktreeKeepsItsProject(t *testing.T) {
	top := repositories(t)
	state, worktree := filepath.Join(top, "state"), filepath.Join(top, "trees/retry")
	earlier := NewFinder(history.Open(state))
	earlier.Find(worktree)
	earlier.Save()
	must(t, os.RemoveAll(worktree))
	if got := NewFinder(history.Open(state)).Find(filepath.Join(worktree, "src")).Project.Name(); got != "billing" {
		t.Errorf("the project is %q, want billing", got)
	}
}

func TestProjectsOfOneNameGetTheFolderThatDiffers(t *testing.T) {
	want := map[Project]string{
		{"/src/web"}:  "web",
		{"/work/api"}: "work/api", {"/play/api"}: "play/api",
		{"/ours/src/cli"}: "ours/cli", {"/theirs/src/cli"}: "theirs/cli",
		{"/src/db"}: "/src/db", {"/src/db.git"}: "/src/db.git",
	}
	projects := []Project{{"/src/web"}}
	for p := range want {
		projects = append(projects, p)
	}
	if got := Labels(projects); !maps.Equal(got, want) {
		t.Errorf("the labels are %v, want %v", got, want)
	}
}

func TestOneNameOnTwoHostsNeedsNoMore(t *testing.T) {
	rows := []model.Session{{Host: "desk", ProjectRoot: "/work/api"}, {Host: "buildbox", Cwd: "/srv/api/cmd", Checkout: "/srv/api"}}
	for _, row := range rows {
		if got := LabelRows(rows).Of(row); got != "api" {
			t.Errorf("on %s the label is %q, want api", row.Host, got)
		}
	}
}
