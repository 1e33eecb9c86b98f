package opencode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

func TestKiloAndOpenCodeKeepToTheirOwnDatabasesAndMarks(t *testing.T) {
	home, fork, original := t.TempDir(), agents.New(KiloDefinition()), agents.New(Definition())
	root := fork.Root(home, agents.Env{"OPENCODE_DB": "/elsewhere.db"})
	if err := os.MkdirAll(filepath.Join(home, ".local/share/kilo"), 0o700); err != nil {
		t.Fatal(err)
	}
	killedDatabase(t, root, time.Now(), "", "-wal")
	c := locks.Conversation{SessionID: "ses_a", Root: root}
	command, err := fork.Resume(c, home, &locks.Reader{})
	if err != nil || strings.Join(command.Argv, " ") != "kilo --session ses_a" || command.Env["KILO_DB"] != "" {
		t.Errorf("Kilo is resumed by %+v, %v", command, err)
	}
	if found := original.Find(original.Root(home, agents.Env{"KILO_DB": root}), "ses_a", &locks.Reader{}); len(found) > 0 {
		t.Errorf("OpenCode has Kilo's %+v", found)
	}
	child := agents.Env{"KILO": "1", "KILO_PID": "77", "OPENCODE": "1"}
	mark, _ := fork.Mark(child)
	if _, claimed := original.Mark(child); claimed || mark.PID != 77 {
		t.Errorf("a child of Kilo has the mark %+v, and OpenCode claims it: %v", mark, claimed)
	}
}
