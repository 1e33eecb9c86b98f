// Package sqlite reads an agent's SQLite database without changing any of its files.
package sqlite

import (
	"database/sql"
	"errors"
	"net/url"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite" // the driver, which needs no cgo

	"agentwall/locks"
	"agentwall/proc"
)

// Open opens SQLite so that it writes nothing, not even the index of
// its log. A database can also hold credentials, so callers read only named columns.
func Open(path string) (*sql.DB, error) {
	if file, err := locks.Stat(path); err != nil || !file.Mode.IsRegular() {
		return nil, errors.New("no database")
	}
	if proc.IsContainerPath(path) {
		return openInContainer(path)
	}
	options := "mode=ro&readonly_shm=1&_pragma=busy_timeout(100)"
	// With no log nobody has it open, and opening it as usual would create one.
	if _, err := locks.Stat(path + "-wal"); err != nil {
		options = "mode=ro&immutable=1"
	} else if _, err := locks.Stat(path + "-shm"); err != nil {
		// Nobody has it open without the log's index either. In exclusive mode SQLite builds that in memory.
		options = "mode=ro&vfs=unix-none&_pragma=locking_mode(EXCLUSIVE)"
	}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
}

// Column runs a query whose rows have one JSON value each. A query that fails gives no rows.
func Column(db *sql.DB, query string, arguments ...any) []gjson.Result {
	rows, err := db.Query(query, arguments...)
	if err != nil {
		return nil
	}
	defer func() { _ = rows.Close() }()
	var values []gjson.Result
	for text := ""; rows.Next() && rows.Scan(&text) == nil; {
		values = append(values, gjson.Parse(text))
	}
	return values
}
