package changes

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// harmlessSettings are the only settings that are carried over. They say how files are compared, and name no program.
const harmlessSettings = `^core\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|trustctime|checkstat|excludesfile)$`

// repository is where a checkout keeps its data.
type repository struct {
	top, gitDir, commonDir string
	// head is the id of the last commit, or "" before the first.
	head string
	// objectFormat is "" for SHA-1.
	objectFormat string
	settings     []string
}

// locate is the only step that reads the repository's own config. Its commands open neither the index nor any object,
// so that nothing in the config has a reason to run.
func locate(ctx context.Context, top string) (repository, error) {
	home, configHome := os.Getenv("HOME"), os.Getenv("XDG_CONFIG_HOME")
	g := git{dir: top, env: []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + configHome, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(top), "GIT_ALLOW_PROTOCOL=",
	}}
	repo := repository{top: top}
	for option, dir := range map[string]*string{"--git-dir": &repo.gitDir, "--git-common-dir": &repo.commonDir} {
		path, _, err := g.run(ctx, "rev-parse", option)
		if err != nil {
			return repo, err
		}
		if *dir = strings.TrimSuffix(path, "\n"); !filepath.IsAbs(*dir) {
			*dir = filepath.Join(top, *dir)
		}
	}
	head, _, err := g.run(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil && !foundNothing(err) {
		return repo, err
	}
	repo.head = strings.TrimSpace(head)

	settings, _, err := g.run(ctx, "config", "--null", "--get-regexp", harmlessSettings+`|^extensions\.objectformat$`)
	if err != nil && !foundNothing(err) {
		return repo, err
	}
	repo.settings = []string{"-c", "core.quotepath=false", "-c", "core.excludesfile=" + cmp.Or(configHome, home+"/.config") + "/git/ignore"}
	for _, setting := range splitAtNul(settings) {
		// A key with no value means true, and does so after -c as well.
		setting = strings.Replace(strings.Replace(setting, "\n~/", "\n"+home+"/", 1), "\n", "=", 1)
		if setting == "extensions.objectformat=sha256" {
			repo.objectFormat = "sha256"
		} else if strings.HasPrefix(setting, "core.") {
			repo.settings = append(repo.settings, "-c", setting)
		}
	}
	return repo, nil
}

// isolate makes an empty folder into a git directory that has the repository's objects, index and last commit, and
// none of its config or hooks. There is no list of dangerous settings to keep up, and no moment at which one could be added.
// Without HOME the user's config is not read either, so an attribute finds no filter or driver to name.
func (r repository) isolate(dir string) (git, error) {
	config := ""
	if r.objectFormat != "" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + r.objectFormat + "\n"
	}
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte(cmp.Or(r.head, "ref: refs/heads/unborn")+"\n"), 0o600),
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.Mkdir(filepath.Join(dir, "info"), 0o700),
		os.Symlink(filepath.Join(r.commonDir, "info", "exclude"), filepath.Join(dir, "info", "exclude")),
	)
	// A split index keeps most of its entries in a second file.
	entries, _ := os.ReadDir(r.gitDir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "sharedindex.") {
			err = errors.Join(err, os.Symlink(filepath.Join(r.gitDir, name), filepath.Join(dir, name)))
		}
	}
	return git{dir: r.top, options: r.settings, env: []string{
		"GIT_DIR=" + dir, "GIT_WORK_TREE=" + r.top, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_INDEX_FILE=" + filepath.Join(r.gitDir, "index"), "GIT_OBJECT_DIRECTORY=" + filepath.Join(r.commonDir, "objects"),
	}}, err
}

// splitAtNul returns the records of an output, without a last one that was cut short.
func splitAtNul(output string) []string {
	records := strings.Split(output, "\x00")
	return records[:len(records)-1]
}
