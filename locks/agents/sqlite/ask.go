package sqlite

import (
	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// Ask is Column for a database that is opened for this one query.
func Ask(path, query string, arguments ...any) []gjson.Result {
	db, err := Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }()
	return Column(db, query, arguments...)
}

// LastWritten is the log beside a database, if there is one. Writes may reach the database itself only at a clean exit.
func LastWritten(database string) string {
	if _, err := locks.Stat(database + "-wal"); err == nil {
		return database + "-wal"
	}
	return database
}
