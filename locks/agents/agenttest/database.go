package agenttest

import (
	"database/sql"
	"errors"
	"os"
	"testing"

	_ "modernc.org/sqlite" // the driver
)

// Execute runs statements in a SQLite database, which it makes if there is none.
func Execute(t *testing.T, path, statements string, arguments ...any) {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Put(t, path)
	}
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec(statements, arguments...)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
}
