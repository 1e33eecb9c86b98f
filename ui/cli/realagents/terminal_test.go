//go:build realagents

package realagents

import (
	"regexp"
	"slices"
	"strings"
)

// terminal is a pane of the box's tmux server.
type terminal struct {
	b    *box
	pane string
}

// terminal opens a shell in a folder, and types a command into it.
func (b *box) terminal(dir string, argv ...string) terminal {
	b.Helper()
	pane := b.run("tmux", "-f", "/dev/null", "new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "140", "-y", "45", "-c", dir, "bash", "--norc")
	t := terminal{b, strings.TrimSpace(pane)}
	t.press(strings.Join(argv, " "), "Enter")
	return t
}

// reusedOr returns the terminal that an action opens, or this one if it opens none.
func (t terminal) reusedOr(action func()) terminal {
	b := t.b
	b.Helper()
	list := func() []string { return strings.Fields(b.run("tmux", "list-panes", "-a", "-F", "#{pane_id}")) }
	before := list()
	action()
	opened := slices.DeleteFunc(list(), func(pane string) bool { return slices.Contains(before, pane) })
	if len(opened) > 1 {
		b.Fatalf("want at most one new pane, got %v", opened)
	}
	if len(opened) == 0 {
		return t
	}
	return terminal{b, opened[0]}
}

// wipe clears the screen, so that what a dead agent left there is not taken for its successor's.
func (t terminal) wipe() { t.b.try("tmux", "send-keys", "-R", "-t", t.pane) }

// press presses keys, in tmux's spelling. What is no key's name is typed.
func (t terminal) press(keys ...string) {
	t.b.Helper()
	t.b.run(append([]string{"tmux", "send-keys", "-t", t.pane}, keys...)...)
}

func (t terminal) screen() string {
	screen, _, _ := t.b.try("tmux", "capture-pane", "-p", "-t", t.pane)
	return screen
}

func (t terminal) shows(pattern string) bool {
	return regexp.MustCompile("(?m)" + pattern).MatchString(t.screen())
}

// see waits until the screen matches a pattern.
func (t terminal) see(pattern string) {
	t.b.Helper()
	t.b.await("pane "+t.pane+" shows "+pattern, func() bool { return t.shows(pattern) })
}

// atShell reports that the terminal's command has ended.
func (t terminal) atShell() bool {
	command, _, code := t.b.try("tmux", "display-message", "-p", "-t", t.pane, "#{pane_current_command}")
	return code != 0 || slices.Contains([]string{"bash", ""}, strings.TrimSpace(command))
}
