package sqlite

import (
	"database/sql"
	"fmt"
	"os"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestAContainersDatabaseIsNeverTheHostsOfTheSameName(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	for dir, word := range map[string]string{"data": "host", "private": "container"} {
		proctest.Must(t, os.MkdirAll(h.Path(dir), 0o700))
		// The writer stays open, so that its row is only in the log.
		db, err := sql.Open("sqlite", h.Path(dir+"/a.db")+"?_pragma=journal_mode(WAL)")
		proctest.Must(t, err)
		defer func() { _ = db.Close() }()
		_, err = db.Exec(`CREATE TABLE t(word); INSERT INTO t VALUES (?)`, word)
		proctest.Must(t, err)
	}
	proctest.Must(t, os.Symlink(h.Path("data"), h.Path("link")))
	inside := h.Start("unshare", "--mount", "sh", "-ec", "mount --bind ~/private ~/data; touch ~/ready; exec sleep 600")
	proctest.Eventually(t, "the folder is covered", func() bool { _, err := os.Stat(h.Path("ready")); return err == nil })
	for _, dir := range []string{"data", "link"} {
		db, err := Open(proc.RootFolder(inside.PID) + h.Path(dir+"/a.db"))
		proctest.Must(t, err)
		if got := fmt.Sprint(Column(db, `SELECT json_quote(word) FROM t`)); got != "[container]" {
			t.Errorf("by way of %s it read %s", dir, got)
		}
		proctest.Must(t, db.Close())
	}
}
