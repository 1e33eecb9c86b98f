package opencode

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/sqlite"
)

// writtenSince goes by the times of messages, and leaves out the sessions of sub-agents.
func writtenSince(root, cwd string, since time.Time, files *locks.Reader) (written []locks.Written) {
	for _, path := range databases(root, files) {
		written = append(written, writtenIn(path, cwd, since, files)...)
	}
	return written
}

func writtenIn(path, cwd string, since time.Time, files *locks.Reader) []locks.Written {
	// A computed start time wavers by microseconds, which must not count as a new question.
	from := since.Truncate(time.Second)
	s, _ := files.Summarise(fmt.Sprint("written", cwd, from.Unix()), lastWrittenFile(path), func() (s locks.Summary) {
		db, err := sqlite.Open(path)
		if err != nil {
			return s
		}
		defer func() { _ = db.Close() }()
		const query = `SELECT json_array(session.id, session.time_created, max(message.time_created))
			FROM session JOIN message ON message.session_id = session.id
			WHERE directory = ? AND parent_id IS NULL AND session.time_updated >= CAST(? AS INTEGER) GROUP BY session.id`
		for _, row := range sqlite.Column(db, query, cwd, strconv.FormatInt(from.UnixMilli(), 10)) {
			if id := row.Get("0").Str; agents.ValidID(id) {
				s.Written = append(s.Written, locks.Written{SessionID: id, Began: locks.Time(row.Get("1")), Last: locks.Time(row.Get("2"))})
			}
		}
		return s
	})
	return slices.DeleteFunc(slices.Clone(s.Written), func(w locks.Written) bool { return !w.Last.After(since) })
}

// lastWrittenFile is the log beside a database, if there is one. Writes may reach the database itself only at a clean exit.
func lastWrittenFile(database string) string {
	if _, err := locks.Stat(database + "-wal"); err == nil {
		return database + "-wal"
	}
	return database
}
