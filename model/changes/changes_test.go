package changes

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// sandbox is a temporary home with a repository in ~/repo. The program ~/trap leaves ~/ran behind.
type sandbox struct {
	t    *testing.T
	home string
}

// newSandbox has one commit, and then changes a.txt without changing its size, so that git has to read it.
func newSandbox(t *testing.T, initOptions string) sandbox {
	proctest.Need(t, "git")
	s := sandbox{t, t.TempDir()}
	t.Setenv("HOME", s.home)
	t.Setenv("XDG_CONFIG_HOME", "")
	s.sh(`mkdir private; printf '#!/bin/sh\ntouch "%s/ran"\n' "$HOME" > ~/trap; chmod +x ~/trap
		printf '[user]\nname = dev\nemail = dev@example.com\n[protocol "file"]\nallow = always\n' > ~/.gitconfig
		git init -q ` + initOptions + ` repo; cd repo; echo old > a.txt; echo same > b.txt; git add .; git commit -qm first
		echo new > a.txt; touch -t 200101010000 a.txt b.txt`)
	return s
}

func (s sandbox) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", "[ ! -d repo ] || cd repo\n"+script)
	cmd.Dir, cmd.Env = s.home, []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func (s sandbox) sh(script string) {
	s.t.Helper()
	if out, err := s.command(script).CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
}

func (s sandbox) try(ctx context.Context, folder string) (model.Changes, error) {
	return Read(ctx, filepath.Join(s.home, folder), filepath.Join(s.home, "private"))
}

func (s sandbox) read(folder string) model.Changes {
	s.t.Helper()
	changes, err := s.try(s.t.Context(), folder)
	proctest.Must(s.t, err)
	return changes
}

func (s sandbox) ran() bool { return proctest.Exists(filepath.Join(s.home, "ran")) }

func TestNothingThatAnAgentCanConfigureRuns(t *testing.T) {
	const attribute = "echo '* filter=x diff=x' > "
	for name, c := range map[string]struct{ setUp, plainGit string }{
		"fsmonitor":       {"git config core.fsmonitor ~/trap", "git status"},
		"external diff":   {"git config diff.external ~/trap", "git diff"},
		"diff driver":     {attribute + ".gitattributes; git config diff.x.command ~/trap", "git diff"},
		"textconv":        {attribute + ".gitattributes; git config diff.x.textconv ~/trap", "git diff"},
		"clean filter":    {attribute + ".gitattributes; git config filter.x.clean ~/trap", "git status"},
		"process filter":  {attribute + ".git/info/attributes; git config filter.x.process ~/trap", "git status"},
		"user's filter":   {attribute + ".gitattributes; git config --global filter.x.clean ~/trap", "git status"},
		"included config": {"git config -f more core.fsmonitor ~/trap; git config include.path ../more", "git status"},
		"worktree config": {"git config extensions.worktreeConfig true; git config --worktree core.fsmonitor ~/trap", "git status"},
		"hook":            {"cp ~/trap .git/hooks/post-index-change", "git status"},
		"hooks path":      {"mkdir h; cp ~/trap h/post-index-change; git config core.hooksPath h", "git status"},
		"pager":           {"for c in status log config rev-parse diff-index; do git config pager.$c ~/trap; done", "$(git config pager.log)"},
		"signature check": {`git config gpg.program ~/trap; git config log.showSignature true
			git cat-file commit HEAD | awk '{print} /^committer/ {print "gpgsig -----BEGIN PGP SIGNATURE-----\n x"}' > ~/signed
			git update-ref HEAD $(git hash-object -t commit -w ~/signed)`, "git log -1"},
		"submodule's config": {`git clone -q . ~/lib; git submodule -q add ~/lib lib; git commit -qm lib
			git config -f .gitmodules submodule.lib.ignore none; git -C lib config core.fsmonitor ~/trap`, "git status"},
		"nested repository": {`git clone -q . lib; git add lib 2>/dev/null; git -C lib config core.fsmonitor ~/trap`, "git status"},
		"lazy fetch": {`blob=$(git rev-parse HEAD:a.txt); rm -f .git/objects/$(echo $blob | cut -c1-2)/$(echo $blob | cut -c3-)
			git config remote.origin.url ~/repo; git config remote.origin.promisor true; git config remote.origin.uploadpack ~/trap`, "git diff"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, "")
			s.sh(c.setUp)
			changes := s.read("repo")
			if s.ran() {
				t.Fatal("the program ran")
			}
			saysWhyNot := name == "lazy fetch" && len(changes.Omissions) == 1
			if !slices.Contains(changes.Files, " M a.txt") || !slices.Contains(changes.Diff, "+new") && !saysWhyNot {
				t.Errorf("the change is missing from %q", changes)
			}
			if out, _ := s.command(c.plainGit).CombinedOutput(); !s.ran() {
				t.Errorf("%s does not run the program either, so this case shows nothing: %s", c.plainGit, out)
			}
		})
	}
}

func TestOurOwnEnvironmentDoesNotReachGit(t *testing.T) {
	s := newSandbox(t, "")
	t.Setenv("GIT_CONFIG_PARAMETERS", "'core.fsmonitor="+s.home+"/trap'")
	t.Setenv("GIT_DIR", s.home)
	if changes := s.read("repo"); s.ran() || !slices.Equal(changes.Files, []string{" M a.txt"}) {
		t.Errorf("ran: %v, with %q", s.ran(), changes)
	}
}

// A lock that came and went would have moved the time of its folder.
func TestNoLockIsTakenAndNothingIsLeft(t *testing.T) {
	s := newSandbox(t, "")
	s.sh("find .git -exec touch -t 200201010000 {} +")
	times := func() map[string]time.Time {
		all := map[string]time.Time{}
		proctest.Must(t, filepath.Walk(s.home+"/repo", func(path string, info fs.FileInfo, err error) error {
			all[path] = info.ModTime()
			return err
		}))
		return all
	}
	before := times()
	s.read("repo")
	if left, _ := os.ReadDir(s.home + "/private"); !maps.Equal(before, times()) || len(left) > 0 {
		t.Errorf("the repository was written to, or %v was left", left)
	}
	if s.sh("git --no-optional-locks diff"); maps.Equal(before, times()) {
		t.Log("this git's own diff takes no lock")
	}
	s.sh("touch .git/index.lock")
	if changes := s.read("repo"); !slices.Contains(changes.Diff, "+new") {
		t.Errorf("while the agent holds the lock: %q", changes)
	}
}

func TestEveryKindOfCheckoutIsRead(t *testing.T) {
	const edit = "; echo new > a.txt"
	for name, c := range map[string]struct{ init, setUp, folder, status string }{
		"subfolder":        {"", "mkdir -p x/y", "repo/x/y", " M a.txt"},
		"staged":           {"", "git add .", "repo", "M  a.txt"},
		"worktree":         {"", "git worktree add -q ~/tree; cd ~/tree" + edit, "tree", " M a.txt"},
		"shallow":          {"", "git commit -q --allow-empty -m 2; git clone -q --depth 1 file://$PWD ~/c; cd ~/c" + edit, "c", " M a.txt"},
		"borrowed objects": {"", "git clone -q --shared . ~/c; cd ~/c" + edit, "c", " M a.txt"},
		"sparse":           {"", "git status; git sparse-checkout set --no-cone /a.txt; test ! -e b.txt", "repo", " M a.txt"},
		"split index":      {"", "git update-index --split-index", "repo", " M a.txt"},
		"SHA-256":          {"--object-format=sha256", "true", "repo", " M a.txt"},
		"no commit":        {"", "git init -q ~/c; cd ~/c" + edit + "; git add .", "c", "A  a.txt"},
		"no file modes":    {"", "git config core.filemode false; chmod +x b.txt", "repo", " M a.txt"},
		"redirected":       {"", "git config core.worktree ~", "repo", " M a.txt"},
		"ignored files": {"", `touch one two; echo one > .git/info/exclude; echo two > ~/ignore
			git config --global core.excludesFile '~/ignore'`, "repo", " M a.txt"},
		"default ignore file": {"", "touch one; mkdir -p ~/.config/git; echo one > ~/.config/git/ignore", "repo", " M a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, c.init)
			s.sh(c.setUp)
			changes := s.read(c.folder)
			if !slices.Equal(changes.Files, []string{c.status}) || !slices.Contains(changes.Diff, "+new") || changes.Omissions != nil {
				t.Errorf("%q", changes)
			}
		})
	}
}

func TestChangesAreOnlyTextWithoutSecrets(t *testing.T) {
	s := newSandbox(t, "")
	s.sh(`printf '\033]0;title\007\033[31mred\r\n\tindented\n' > a.txt; printf 'x' > "$(printf 'odd\n\033[2Jname')"
		printf 'API_KEY=hunter2hunter2\n-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----\nend\n' > new
		printf 'a\0b' > image; echo outside > ~/private.txt; ln -s ~/private.txt link; mkfifo pipe`)
	changes := s.read("repo")
	all := strings.Join(slices.Concat(changes.Files, changes.Diff), "|")
	for _, unwanted := range []string{"\x1b", "\r", "\n", "\x00", "hunter2", "MIIEvQ", "outside"} {
		if strings.Contains(all, unwanted) {
			t.Errorf("%q is in %q", unwanted, all)
		}
	}
	for _, wanted := range []string{"|+red|+    indented|", "|?? odd name|", "|+API_KEY=", "|+end|", "image|Binary file"} {
		if !strings.Contains(all, wanted) {
			t.Errorf("%q is not in %q", wanted, all)
		}
	}
}

func TestLongChangesAreCutAndSaySo(t *testing.T) {
	for _, file := range []string{"a.txt", "big.txt"} {
		s := newSandbox(t, "")
		s.sh(fmt.Sprintf("seq 200000 > %s; mkdir z; cd z; touch $(seq %d)", file, maxFiles))
		changes := s.read("repo")
		if size := len(strings.Join(changes.Diff, "\n")); size > maxBytes || size < maxBytes-20 || len(changes.Files) != maxFiles {
			t.Errorf("%d bytes of %d files", size, len(changes.Files))
		}
		if want := []string{"Only the first 500 files are listed.", "The diff is cut off at 256 KiB."}; !slices.Equal(changes.Omissions, want) {
			t.Errorf("%q", changes.Omissions)
		}
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	s := newSandbox(t, "")
	s.sh("git init -q ~/damaged; echo '[' > ~/damaged/.git/config; mkfifo ~/pipe; git config include.path ~/pipe")
	for folder, want := range map[string]string{"gone": "cannot be opened", "private": "in no git repository", "damaged": "bad config"} {
		if _, err := s.try(t.Context(), folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", folder, err)
		}
	}
	soon, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := s.try(soon, "repo"); err == nil || !strings.Contains(err.Error(), "did not finish in time") {
		t.Errorf("a config that never ends: %v", err)
	}
	t.Setenv("PATH", s.home)
	if _, err := s.try(t.Context(), "repo"); err == nil || !strings.Contains(err.Error(), "git is not installed") {
		t.Errorf("without git: %v", err)
	}
}

func TestRootRunsNoGitInAnotherUsersCheckout(t *testing.T) {
	proctest.NeedRoot(t)
	for _, theirs := range []string{".", ".git", "sub"} {
		s := newSandbox(t, "")
		s.sh("mkdir sub ~/bin; cp ~/trap ~/bin/git; chown 4242 " + theirs)
		path := os.Getenv("PATH")
		t.Setenv("PATH", s.home+"/bin:"+path)
		if _, err := s.try(t.Context(), "repo/sub"); model.CodeOf(err) != model.CodeOtherUser || s.ran() {
			t.Errorf("with another's %s, git ran: %v, and the error is %v", theirs, s.ran(), err)
		}
		t.Setenv("PATH", path)
	}
}
