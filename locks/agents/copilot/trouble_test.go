package copilot

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func happened(kind, data string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":"2026-03-01T12:00:05Z","data":{%s}}`, kind, data)
}

var (
	asked    = happened("user.message", `"content":"fix it"`)
	answered = happened("assistant.message", `"content":"done"`)
	stepOver = happened("assistant.turn_end", "")
)

// session lays out a session's folder, and returns the profile.
func session(t *testing.T, events ...string) string {
	t.Helper()
	root := t.TempDir()
	dir := filepath.Join(root, "session-state", agenttest.SomeID)
	agenttest.Put(t, filepath.Join(dir, "checkpoints", "index.md"))
	if len(events) > 0 {
		agenttest.Put(t, filepath.Join(dir, "events.jsonl"), events...)
	}
	return root
}

// seen describes a session ten seconds after its owner started.
func seen(root string, screen ...string) locks.Activity {
	return agents.New(Definition()).Describe(locks.Conversation{Root: root, SessionID: agenttest.SomeID}, agents.Look{
		Files: &locks.Reader{}, Now: noon.Add(10 * time.Second), Screen: func() []string { return screen },
		Owner: &proc.Process{Identity: proc.Identity{PID: 77}, Started: noon},
	}).Activity
}

func TestEventsSayHowTheLastTurnWent(t *testing.T) {
	failed := func(data string) string { return happened("session.error", data+`,"message":"BODY"`) }
	unauthorized := failed(`"errorType":"authentication"`)
	for name, c := range map[string]struct {
		events   []string
		kind     locks.TroubleKind
		cause    string
		finished bool
	}{
		"finished":       {[]string{asked, answered, stepOver}, 0, "", true},
		"between steps":  {[]string{asked, happened("assistant.message", `"toolRequests":[{}]`), stepOver}, 0, "", false},
		"interrupted":    {[]string{asked, answered, happened("abort", ""), stepOver}, 0, "", false},
		"a 401":          {[]string{answered, asked, stepOver, unauthorized}, locks.TurnFailed, "authentication", false},
		"a 529":          {[]string{asked, stepOver, failed(`"errorType":"query","statusCode":529`)}, locks.TurnFailed, "overloaded", false},
		"a 429":          {[]string{asked, stepOver, failed(`"errorType":"rate_limit"`)}, locks.Limited, "rate limit", false},
		"no quota":       {[]string{asked, stepOver, failed(`"errorType":"quota","statusCode":402`)}, locks.Limited, "quota", false},
		"prompted again": {[]string{unauthorized, asked}, 0, "", false},
	} {
		a := seen(session(t, c.events...))
		causeIsRight := strings.Contains(a.Trouble.Cause, c.cause) && !strings.Contains(a.Trouble.Cause, "BODY")
		if a.Trouble.Kind != c.kind || !causeIsRight || a.Finished.IsZero() == c.finished || a.LastPrompt != "fix it" || a.NoConversation {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestBeforeTheFirstPromptOnlyTheScreenTells(t *testing.T) {
	root := session(t)
	dialog := []string{"│ Do you trust the files │", "│ in this folder? │", "enter to select"}
	if a := seen(root, dialog...); a.State != locks.Waiting || !a.NoConversation {
		t.Errorf("at the dialog: %+v", a)
	}
	if a := seen(root, "Please use /login to sign in to use Copilot"); a.Trouble.Kind != locks.TurnFailed {
		t.Errorf("not logged in: %+v", a)
	}
	if a := seen(t.TempDir()); a.NoConversation || a.State != locks.Idle {
		t.Errorf("with no folder to prove anything: %+v", a)
	}
}

func TestTheOwnersLogShowsARetry(t *testing.T) {
	for _, c := range []struct {
		pid, second int
		want        locks.TroubleKind
	}{{77, 6, locks.Retrying}, {77, 4, 0}, {177, 6, 0}} {
		root := session(t, asked)
		agenttest.Put(t, filepath.Join(root, "logs", fmt.Sprintf("process-1-%d.log", c.pid)),
			fmt.Sprintf(`2026-03-01T12:00:%02d.000Z [WARNING] [x] Model provider request failed {"failure_kind":"transport"}`, c.second))
		if got := seen(root).Trouble; got.Kind != c.want || c.want != 0 && !strings.Contains(got.Cause, "connection") {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}

func TestTheAnswerToARequestSaysWhetherACallRan(t *testing.T) {
	start := happened("tool.execution_start", `"toolCallId":"a"`)
	complete := happened("tool.execution_complete", `"toolCallId":"a"`)
	request := happened("permission.requested", `"permissionRequest":{"toolCallId":"a"}`)
	answer := func(kind string) string {
		return happened("permission.completed", `"toolCallId":"a","result":{"kind":"`+kind+`"}`)
	}
	for _, c := range []struct {
		events []string
		want   agents.Outcome
	}{
		{[]string{start}, agents.Ran},
		{[]string{start, request}, agents.Unanswered},
		{[]string{start, request, answer("approved")}, agents.Ran},
		{[]string{start, request, answer("denied-interactively-by-user"), complete}, agents.Refused},
	} {
		if calls := listCalls(session(t, c.events...), noon); len(calls) != 1 || calls[0].Outcome != c.want {
			t.Errorf("%s: %+v", c.events, calls)
		}
	}
}
