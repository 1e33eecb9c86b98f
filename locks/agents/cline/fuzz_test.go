package cline

import (
	"path/filepath"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func FuzzClineUsage(f *testing.F) {
	agenttest.FuzzUsage(f, usage, "sessions/a/a"+messagesSuffix, []string{`{"messages":[{"id":"m","ts":1798518710000,` + metrics + `}]}`})
}

// FuzzClineOwners takes a session's id and its owner's pid, as a database and the log give them.
func FuzzClineOwners(f *testing.F) {
	f.Add("own", "10")
	f.Add("--yolo", "-1")
	f.Add("own", "4294967297")
	f.Fuzz(func(t *testing.T, id, pid string) {
		root, now := t.TempDir(), time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
		agenttest.Execute(t, filepath.Join(root, "db", "sessions.db"), `PRAGMA synchronous = OFF;
			CREATE TABLE sessions (session_id, pid INTEGER, started_at, is_subagent); INSERT INTO sessions VALUES (?, ?, ?, 0)`, id, pid, now)
		agenttest.Put(t, filepath.Join(root, "logs", "cline.log"),
			`{"time":"`+now+`","pid":`+pid+`,"event":"session.started","properties":{"sessionId":"`+id+`"}}`)
		for _, w := range openedSince(root, "", time.Now().Add(-time.Minute), &locks.Reader{}) {
			if !agents.ValidID(w.SessionID) || w.OpenedBy < 0 || w.OpenedBy >= 1<<31 {
				t.Errorf("got %+v", w)
			}
		}
	})
}
