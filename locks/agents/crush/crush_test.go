package crush

import (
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

// someSession has one prompt and then one message of the model's, with these parts.
func someSession(t *testing.T, parts string) locks.Conversation {
	c := locks.Conversation{SessionID: agenttest.SomeID, Root: t.TempDir(), Cwd: t.TempDir()}
	agenttest.Put(t, filepath.Join(c.Root, "projects.json"), `{"projects":[{"path":"`+c.Cwd+`"}]}`)
	agenttest.Execute(t, filepath.Join(c.Cwd, ".crush", "crush.db"), fmt.Sprintf(`
		CREATE TABLE sessions (id, parent_session_id, title, prompt_tokens, completion_tokens, created_at, updated_at);
		CREATE TABLE messages (session_id, role, parts, model, created_at, finished_at);
		INSERT INTO sessions VALUES ('%[1]s', NULL, 'Billing', 900, 42, %[2]d, %[2]d), ('%[4]s', '%[1]s', 'A task', 1, 1, %[2]d, %[2]d);
		INSERT INTO messages VALUES ('%[1]s', 'user', '[{"type":"text","data":{"text":"go"}}]', '', %[2]d, NULL),
			('%[1]s', 'assistant', '%[3]s', 'big', %[2]d, NULL), ('%[4]s', 'user', '[]', '', %[2]d, NULL)`,
		c.SessionID, time.Now().Unix(), parts, c.SessionID[:35]+"2"))
	return c
}

func TestTheLastMessageAndTheScreenGiveTheState(t *testing.T) {
	const call = `[{"type":"tool_call","data":{"name":"bash","input":"{\"command\":\"make\"}"}}]`
	for _, c := range []struct{ parts, screen, want, trouble string }{
		{`[{"type":"finish","data":{"reason":"end_turn"}}]`, "", "idle|", ""},
		{`[{"type":"finish","data":{"reason":"canceled"}}]`, "", "idle|", ""},
		{`[{"type":"finish","data":{"reason":"error","message":"Unauthorized"}}]`, "", "idle|", "authentication failed"},
		{`[]`, "", "working|", ""},
		{call, "", "working|make", ""},
		{call, "Permission Required\nAllow  Allow for Session  Deny", "waiting|allow make?", ""},
	} {
		look := agenttest.LookAt("")
		look.Screen = func() []string { return strings.Split(c.screen, "\n") }
		s := describe(someSession(t, c.parts), look)
		if got := agenttest.Brief(s); got != c.want+"|Billing|big 942/0" || s.Activity.Trouble.Cause != c.trouble || s.Activity.LastPrompt != "go" {
			t.Errorf("%s is %s, with %+v", c.parts, got, s.Activity)
		}
	}
}

func TestASessionIsFoundOnceAndTiedOnlyToAFolderWithItsOwnDatabase(t *testing.T) {
	c, before := someSession(t, "[]"), time.Now().Add(-time.Hour)
	if w := writtenSince(c.Root, c.Cwd, before, &locks.Reader{}); len(w) != 1 || w[0].SessionID != c.SessionID {
		t.Errorf("written: %+v", w)
	}
	if w := writtenSince(c.Root, c.Cwd, time.Now(), &locks.Reader{}); len(w) != 0 {
		t.Errorf("written by a later process: %+v", w)
	}
	agenttest.Put(t, filepath.Join(c.Root, "projects.json"),
		fmt.Sprintf(`{"projects":[{"path":"%s/sub","data_dir":"%[1]s/.crush"},{"path":"%[1]s"}]}`, c.Cwd))
	if w := writtenSince(c.Root, c.Cwd, before, &locks.Reader{}); len(w) != 0 {
		t.Errorf("written in a shared database: %+v", w)
	}
	if found := find(c.Root, c.SessionID[:8], nil); len(found) != 1 || found[0].SessionID != c.SessionID || found[0].Cwd != c.Cwd {
		t.Errorf("found %+v", found)
	}
}

func TestACrushWithNoSessionFlagIsNotResumed(t *testing.T) {
	for content, refused := range map[string]bool{
		"Custom crush data directory":                                   true,
		"Custom crush data directory Continue a previous session by ID": false,
		"#!/bin/sh": false,
	} {
		program := agenttest.Put(t, filepath.Join(t.TempDir(), "crush"), content)
		if err := os.Chmod(program, 0o700); err != nil {
			t.Fatal(err)
		}
		c := locks.Conversation{SessionID: agenttest.SomeID, Env: &locks.Environment{Settings: agents.Env{"PATH": filepath.Dir(program)}}}
		if _, err := resume(c, "", nil); (err != nil) != refused {
			t.Errorf("%q: %v", content, err)
		}
	}
}
