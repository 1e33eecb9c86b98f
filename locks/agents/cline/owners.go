package cline

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/sqlite"
)

// Each query gives a session's id, a pid and a time, and takes a time in epoch milliseconds.
const (
	// createdQuery names the process that first ran each session. That is often the hub, and a resume does not change it.
	createdQuery = `SELECT json_array(session_id, pid, started_at) FROM sessions
		WHERE NOT is_subagent AND started_at >= strftime('%Y-%m-%dT%H:%M:%S', ?1 / 1000, 'unixepoch')`
	// hubQuery names the client that asked the hub for each session.
	hubQuery = `SELECT json_array(opened.session_id, client.envelope_json ->> '$.payload.metadata.pid', opened.created_at)
		FROM hub_events AS client JOIN hub_events AS opened
			ON opened.envelope_json ->> '$.payload.session.createdByClientId' = client.envelope_json ->> '$.payload.clientId'
		WHERE client.event = 'hub.client.registered' AND client.created_at >= ?1
			AND opened.event = 'session.created' AND opened.created_at >= ?1`
)

// openedSince lists which process has opened which session, in any folder. No one record has them all: the log is
// read only at its end and needs telemetry, and the databases miss a session that a Cline reopened without the hub.
func openedSince(root, _ string, since time.Time, files *locks.Reader) (opened []locks.Written) {
	// A computed start time wavers by microseconds, which must not count as a new question.
	from := since.Truncate(time.Second)
	add := func(changing string, read func() []gjson.Result) {
		s, _ := files.Summarise(fmt.Sprint("cline opened", from.Unix()), changing, func() (s locks.Summary) {
			for _, row := range read() {
				id, pid, at := agents.AsSessionID(row.Get("0").Str), agents.AsPID(row.Get("1").Raw), locks.Time(row.Get("2"))
				if id != "" && pid != 0 {
					s.Written = append(s.Written, locks.Written{SessionID: id, OpenedBy: pid, Began: at, Last: at})
				}
			}
			return s
		})
		opened = append(opened, s.Written...)
	}
	for name, query := range map[string]string{"sessions.db": createdQuery, "hub-events-hub-production.db": hubQuery} {
		path := filepath.Join(root, "db", name)
		add(sqlite.LastWritten(path), func() []gjson.Result { return sqlite.Ask(path, query, from.UnixMilli()) })
	}
	log := filepath.Join(root, "logs", "cline.log")
	add(log, func() []gjson.Result { return startsInLog(log) })
	return slices.DeleteFunc(opened, func(w locks.Written) bool { return !w.Last.After(since) })
}

func startsInLog(path string) (starts []gjson.Result) {
	for line := range locks.Backwards(path) {
		if bytes.Contains(line, []byte(`session.started"`)) && gjson.GetBytes(line, "event").Str == "session.started" {
			starts = append(starts, gjson.GetBytes(line, "[properties.sessionId,pid,time]"))
		}
	}
	return starts
}
