// Package changes reads what differs in a git checkout from its last commit. An agent can write the repository's config,
// attributes and hooks, so git is run in a way that obeys none of them, and that writes nothing to the repository.
package changes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc/safetext"
)

const (
	// maxBytes bounds the diff, and the output of each command.
	maxBytes = 256 << 10
	maxFiles = 500
	// patience is less than the time for which another host waits for an answer.
	patience = 20 * time.Second
	// skipSubmodules still shows a submodule that is at another commit. To look inside, git would obey the submodule's config.
	skipSubmodules = "--ignore-submodules=dirty"
)

// Read returns the changes in the checkout that holds a folder. It keeps a few files under privateDir meanwhile,
// which must be a place that no sandboxed agent can write to.
func Read(ctx context.Context, folder, privateDir string) (model.Changes, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	top, err := findTop(folder)
	if err != nil {
		return model.Changes{}, err
	}
	repo, err := locate(ctx, top)
	if err != nil {
		return model.Changes{}, err
	}
	scratch, err := os.MkdirTemp(privateDir, "git-")
	if err != nil {
		return model.Changes{}, fmt.Errorf("git needs a few files in the state folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	g, err := repo.isolate(scratch)
	if err != nil {
		return model.Changes{}, fmt.Errorf("git needs a few files in the state folder: %w", err)
	}
	return compare(ctx, g, repo.head)
}

// findTop returns the nearest folder that has a .git. For root, every folder on the way must be root's own.
func findTop(folder string) (string, error) {
	dir, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return "", fmt.Errorf("its folder %s cannot be opened: %s", folder, locks.Cause(err))
	}
	for start := dir; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); !errors.Is(err, fs.ErrNotExist) {
			return dir, checkNotRootForAnother(start, dir, filepath.Join(dir, ".git"))
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New(folder + " is in no git repository")
		}
	}
}

func checkNotRootForAnother(paths ...string) error {
	for _, path := range paths {
		if file, err := locks.Stat(path); os.Geteuid() == 0 && (err != nil || file.UID != 0) {
			return NotAsRoot(path)
		}
	}
	return nil
}

// NotAsRoot is the refusal to run git as root on what is another user's.
func NotAsRoot(what string) error {
	return &model.Refusal{
		Code: model.CodeOtherUser, Reason: what + " is not root's, and git is never run as root for another user",
		Hint: "run agentwall as that user, or name the user with --user",
	}
}

func compare(ctx context.Context, g git, head string) (model.Changes, error) {
	changes := model.Changes{Checkout: safetext.Clean(g.dir)}
	status, cut, err := g.run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", skipSubmodules)
	if err != nil {
		return changes, err
	}
	entries := splitAtNul(status)
	if cut || len(entries) > maxFiles {
		entries = entries[:min(len(entries), maxFiles)]
		changes.Omissions = append(changes.Omissions, fmt.Sprintf("Only the first %d files are listed.", len(entries)))
	}
	var untracked []string
	for _, entry := range entries {
		changes.Files = append(changes.Files, safetext.Lines(safetext.Clean(entry)))
		if name, ok := strings.CutPrefix(entry, "?? "); ok {
			untracked = append(untracked, name)
		}
	}

	base, commit, err := lastCommit(ctx, g, head)
	if err != nil {
		return changes, err
	}
	changes.Commit = safetext.Summary(commit)
	// `git diff` would lock the index to refresh it, even when told to take no optional locks.
	diff, cut, err := g.run(ctx, "diff-index", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", skipSubmodules, base, "--")
	if err != nil {
		changes.Omissions = append(changes.Omissions, "The diff is not whole: "+err.Error())
	}
	for ; len(untracked) > 0 && !cut && len(diff) <= maxBytes; untracked = untracked[1:] {
		diff += asAdded(g.dir, untracked[0])
	}
	if cut || len(diff) > maxBytes {
		// The line that the cut falls in goes too, since half a secret may look like none.
		diff = diff[:strings.LastIndexByte(diff[:maxBytes], '\n')+1]
		changes.Omissions = append(changes.Omissions, fmt.Sprintf("The diff is cut off at %d KiB.", maxBytes>>10))
	}
	changes.Diff = safeDiff(diff)
	return changes, nil
}

// lastCommit returns what to compare with, and its description. Before the first commit, that is the empty tree.
func lastCommit(ctx context.Context, g git, head string) (base, description string, err error) {
	if head == "" {
		base, _, err = g.run(ctx, "hash-object", "-t", "tree", "--stdin")
		return strings.TrimSpace(base), "", err
	}
	// The parents are not asked for, since a shallow clone lacks them.
	description, _, err = g.run(ctx, "log", "--no-walk", "--format=%h (%cr) %s", head, "--")
	return head, description, err
}

// asAdded writes an untracked file as a part of a diff. It follows no link.
func asAdded(top, name string) string {
	header, path := "diff of untracked "+safetext.Clean(name)+"\n", filepath.Join(top, name)
	if file, err := os.Lstat(path); err != nil || !file.Mode().IsRegular() {
		return header + "Not a regular file\n"
	}
	content := locks.Slurp(path)
	if bytes.IndexByte(content, 0) >= 0 {
		return header + "Binary file\n"
	}
	var added strings.Builder
	for line := range strings.Lines(string(content)) {
		added.WriteString("+" + strings.TrimSuffix(line, "\n") + "\n")
	}
	return header + added.String()
}

// safeDiff cleans and masks a diff. The signs are taken off for that, so that a secret looks as it does in its file.
func safeDiff(diff string) []string {
	if diff == "" {
		return nil
	}
	lines := strings.Split(strings.ReplaceAll(strings.TrimSuffix(diff, "\n"), "\t", "    "), "\n")
	signs := make([]string, len(lines))
	for i, line := range lines {
		if line != "" && strings.ContainsAny(line[:1], "+- ") {
			signs[i], lines[i] = line[:1], line[1:]
		}
	}
	lines = strings.Split(safetext.Lines(strings.Join(lines, "\n")), "\n")
	for i := range min(len(lines), len(signs)) {
		lines[i] = signs[i] + lines[i]
	}
	return lines
}
