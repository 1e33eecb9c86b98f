// Package agenttest has the helpers that the tests of the agents share. Only tests may import it.
package agenttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

// SomeID is a valid session id.
const SomeID = "7be1c2d4-5a10-4c6e-9d3b-0f8a2e6b1c01"

// Put writes lines to a file, making its folder, and returns the path.
func Put(t *testing.T, path string, lines ...string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Split divides a command line at spaces. A ~ stands for a space inside a word, and two apostrophes for an empty word.
func Split(line string) []string {
	words := strings.Fields(line)
	for i := range words {
		words[i] = strings.NewReplacer("~", " ", "''", "").Replace(words[i])
	}
	return words
}

// LookAt is a scan's view of an owner that started an hour ago, alone in its folder, in a pane with this title.
func LookAt(title string) agents.Look {
	return agents.Look{Files: &locks.Reader{}, Owner: &proc.Process{Started: time.Now().Add(-time.Hour)}, Alone: true, Title: func() string { return title },
		Screen: func() []string { return nil }}
}

// Brief writes a summary on one line.
func Brief(s locks.Summary) string {
	a := s.Activity
	if a.Approval {
		a.Doing = "allow " + a.Doing + "?"
	}
	return fmt.Sprintf("%s|%s|%s|%s %d/%d", a.State, a.Doing, strings.ReplaceAll(a.Name, "\n", " "), a.Model, a.Tokens, a.Window)
}

// Digests lists the files of a folder with the digests of their content.
func Digests(dir string) (all string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		content, _ := locks.Read(filepath.Join(dir, entry.Name()))
		all += fmt.Sprintln(entry.Name(), content.Digest)
	}
	return all
}

// WantSoundSummary checks what a reader made of any record: ids that are safe on a command line, and texts of bounded length.
func WantSoundSummary(t *testing.T, s locks.Summary) {
	t.Helper()
	for _, id := range []string{s.Conversation.SessionID, s.Conversation.Likely} {
		if id != "" && !agents.ValidID(id) {
			t.Errorf("took %q for an id", id)
		}
	}
	a := s.Activity
	for _, text := range []string{a.Name, a.Doing, a.Model} {
		if locks.Excerpt(text) != text {
			t.Errorf("keeps %d bytes of a text", len(text))
		}
	}
	if cwd := s.Conversation.Cwd; cwd != "" && !filepath.IsAbs(cwd) {
		t.Errorf("took %q for a folder", cwd)
	}
}
