package opencode

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

// killedDatabase writes what SIGKILL leaves of a database with one session, less the files whose suffixes are not given.
func killedDatabase(t *testing.T, path string, written time.Time, suffixes ...string) {
	t.Helper()
	open := filepath.Join(t.TempDir(), "open.db")
	db, err := sql.Open("sqlite", open)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	if _, err := db.Exec(fmt.Sprintf(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
		INSERT INTO session VALUES ('ses_a', NULL, '/src', 'build', %[1]d, %[1]d), ('ses_sub', 'ses_a', '/src', 'search', %[1]d, %[1]d);
		CREATE TABLE message (id, session_id, time_created, data);
		INSERT INTO message VALUES ('m', 'ses_a', %[1]d, '{}'), ('n', 'ses_sub', %[1]d, '{}')`, written.UnixMilli())); err != nil {
		t.Fatal(err)
	}
	for _, suffix := range suffixes {
		content, _ := os.ReadFile(open + suffix)
		if err := os.WriteFile(path+suffix, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOpenCodeIsReadWithoutItsLogsIndexAndUnderAChannelsName(t *testing.T) {
	for _, name := range []string{"opencode.db", "opencode-local.db"} {
		dir, now := t.TempDir(), time.Now()
		root, path := filepath.Join(dir, "opencode.db"), filepath.Join(dir, name)
		killedDatabase(t, path, now, "", "-wal")
		before := agenttest.Digests(dir)
		command, err := agents.New(Definition()).Resume(locks.Conversation{SessionID: "ses_a", Root: root}, "/home", &locks.Reader{})
		if err != nil || command.Env["OPENCODE_DB"] != path {
			t.Errorf("%s: %+v, %v", name, command, err)
		}
		for since, want := range map[time.Duration]int{-time.Minute: 1, time.Millisecond: 0} {
			if got := writtenSince(root, "/src", now.Add(since), &locks.Reader{}); len(got) != want || want > 0 && got[0].SessionID != "ses_a" {
				t.Errorf("%s: written since %s: %+v", name, since, got)
			}
		}
		if after := agenttest.Digests(dir); after != before {
			t.Errorf("reading changed the files:\n%s\n%s", before, after)
		}
	}
}

func TestADatabaseThatCannotBeReadIsNamedAsTheCause(t *testing.T) {
	root := filepath.Join(t.TempDir(), "opencode.db")
	agenttest.Put(t, root, strings.Repeat("no database ", 100))
	_, err := agents.New(Definition()).Resume(locks.Conversation{SessionID: "ses_a", Root: root}, "/home", &locks.Reader{})
	if err == nil || !strings.Contains(err.Error(), root+" cannot be read") {
		t.Error(err)
	}
}

func TestOpenCodeIsReadFromItsLogWithoutAWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "opencode.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	then := time.Now().Add(-time.Minute).UnixMilli()
	if _, err := db.Exec(fmt.Sprintf(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id, parent_id, directory, title, time_updated); INSERT INTO session VALUES ('ses_a', NULL, '/src', 'build', %[1]d);
		CREATE TABLE message (id, session_id, time_created, data); INSERT INTO message VALUES ('m', 'ses_a', 1, '{"modelID":"m","tokens":{"input":2,"cache":{"read":3}}}');
		CREATE TABLE part (id, message_id, data);
		INSERT INTO part VALUES ('p', 'm', '{"tool":"bash","state":{"status":"running","input":{"command":"make"},"time":{"start":%[1]d}}}')`, then)); err != nil {
		t.Fatal(err)
	}
	// A copy made while it is open is what SIGKILL leaves.
	killed := filepath.Join(t.TempDir(), "opencode.db")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		content, _ := os.ReadFile(path + suffix)
		agenttest.Put(t, killed+suffix, string(content))
	}
	_ = db.Close()
	for _, path := range []string{killed, path} {
		before := agenttest.Digests(filepath.Dir(path))
		s := agents.New(Definition()).Describe(locks.Conversation{Root: path, Cwd: "/src"}, agenttest.LookAt(""))
		if agenttest.Brief(s) != "waiting|allow make?|build|m 5/0" || s.Conversation.Likely != "ses_a" || s.Conversation.SessionID != "" || len(agents.New(Definition()).Find(path, "ses_", &locks.Reader{})) != 1 {
			t.Errorf("%s: %+v", path, s)
		}
		if after := agenttest.Digests(filepath.Dir(path)); after != before {
			t.Errorf("reading changed the files:\n%s\n%s", before, after)
		}
	}
}
