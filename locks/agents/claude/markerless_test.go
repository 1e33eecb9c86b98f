package claude

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

func oldLine(at time.Time, cwd, kind, content string) string {
	return fmt.Sprintf(`{"cwd":%q,"type":%q,"message":{"content":%s},"timestamp":%q}`, cwd, kind, content, at.Format(time.RFC3339Nano))
}

func TestAProcessTitleIsKnownButSaysNothingOfTheLaunch(t *testing.T) {
	agent := agents.New(Definition())
	got, ok := agent.Recognise(proc.Program{Exe: "/usr/bin/node", Argv: []string{"claude   "}})
	if !ok || got.Part != agents.Runner || !got.MayNotClaim || got.Conversation.CommandLine != nil {
		t.Errorf("got %+v, %v", got, ok)
	}
	if got, _ := agent.Recognise(proc.Program{Exe: "/usr/bin/claude", Argv: []string{"claude"}}); got.MayNotClaim {
		t.Error("a native Claude Code is taken for one that writes no marker")
	}
}

func TestOnlyAMessageInTheFolderItselfCountsAsWritten(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		file  string
		lines []string
		want  int
	}{
		"a new message":           {agenttest.SomeID, []string{oldLine(now, "/a/b", "user", `"hi"`)}, 1},
		"only a new summary":      {agenttest.SomeID, []string{oldLine(now.Add(-time.Hour), "/a/b", "user", `"hi"`), `{"type":"summary"}`}, 0},
		"a subagent":              {"agent-a1", []string{oldLine(now, "/a/b", "user", `"hi"`)}, 0},
		"a folder of a like name": {agenttest.SomeID, []string{oldLine(now, "/a-b", "user", `"hi"`)}, 0},
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "projects", "-a-b", c.file+".jsonl"), c.lines...)
		if got := writtenSince(root, "/a/b", now.Add(-time.Minute), &locks.Reader{}); len(got) != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestWithNoMarkerTheTranscriptGivesTheState(t *testing.T) {
	at := time.Now().Add(-time.Minute)
	prompt, reply := oldLine(at, "/a", "user", `"hi"`), oldLine(at, "/a", "assistant", `[{"type":"text","text":"done"}]`)
	call := oldLine(at, "/a", "assistant", `[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"make"}}]`)
	for name, c := range map[string]struct {
		id            string
		lines, screen []string
		tool          time.Time
		want          locks.State
	}{
		"before a prompt":            {want: locks.Idle},
		"a session that is not sure": {lines: []string{prompt, reply}},
		"a reply":                    {id: agenttest.SomeID, lines: []string{prompt, reply}, want: locks.Idle},
		"a prompt":                   {id: agenttest.SomeID, lines: []string{prompt}, want: locks.Working},
		"a call with no process":     {id: agenttest.SomeID, lines: []string{prompt, call}, want: locks.Waiting},
		"a call with a process":      {id: agenttest.SomeID, lines: []string{prompt, call}, tool: at, want: locks.Working},
		"a call and no dialog":       {id: agenttest.SomeID, lines: []string{prompt, call}, screen: []string{"Running"}, want: locks.Working},
		"a call and its dialog": {
			id: agenttest.SomeID, lines: []string{prompt, call}, tool: at, screen: []string{"Do you want to proceed?", "❯ 1. Yes"}, want: locks.Waiting,
		},
	} {
		root, look := t.TempDir(), agenttest.LookAt("")
		agenttest.Put(t, filepath.Join(root, "projects", "-a", agenttest.SomeID+".jsonl"), c.lines...)
		look.Now, look.MayNotClaim, look.LatestTool, look.Screen = time.Now(), true, c.tool, func() []string { return c.screen }
		if got := describe(locks.Conversation{SessionID: c.id, Root: root, Cwd: "/a"}, look).Activity.State; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
