package claude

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

// entry is a transcript's line, written some seconds after noon.
func entry(kind string, second int, fields string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":"2026-03-01T12:00:%02dZ",%s}`, kind, second, fields)
}

func said(second int, text string) string {
	return entry("user", second, fmt.Sprintf(`"message":{"content":%q}`, text))
}

func replied(second int) string {
	return entry("assistant", second, `"message":{"stop_reason":"end_turn","content":[{"type":"text","text":"done"}]}`)
}

func gaveUp(text, fields string) string {
	return entry("assistant", 5,
		fmt.Sprintf(`"isApiErrorMessage":true,%s"message":{"content":[{"type":"text","text":%q}]}`, fields, text))
}

func requested(second int) string {
	return entry("api-request", second, `"querySource":"repl_main_thread"`)
}

func describeLines(t *testing.T, look agents.Look, lines ...string) locks.Activity {
	t.Helper()
	root := t.TempDir()
	agenttest.Put(t, filepath.Join(root, "projects", "-src", agenttest.SomeID+".jsonl"), lines...)
	look.Files = &locks.Reader{}
	return agents.New(Definition()).Describe(locks.Conversation{Root: root, Cwd: "/src", SessionID: agenttest.SomeID}, look).Activity
}

func TestAFailedTurnHasAPlainCause(t *testing.T) {
	quota := `"apiError":"usage_limit_reached","quotaLimits":{"resetsAt":1772370000,"rateLimitType":"five_hour"},`
	for _, c := range []struct {
		text, fields, cause string
		kind                locks.TroubleKind
		resetsIn            time.Duration
	}{
		{"API Error: 401 BODY", `"apiErrorStatus":401,`, "authentication", locks.TurnFailed, 0},
		{"Not logged in", `"error":"authentication_failed",`, "not logged in", locks.TurnFailed, 0},
		{"Credit balance is too low", "", "billing", locks.TurnFailed, 0},
		{"API Error: 529 BODY", "", "overloaded", locks.TurnFailed, 0},
		{"Prompt is too long", `"apiErrorStatus":400,`, "too long", locks.TurnFailed, 0},
		{"API Error: Connection dropped", `"error":"server_error",`, "connection", locks.TurnFailed, 0},
		{"BODY", `"error":"rate_limit",`, "rate limit", locks.Limited, 0},
		{"BODY", quota, "five-hour", locks.Limited, time.Hour},
		{"Claude AI usage limit reached|1772370000", "", "usage limit", locks.Limited, time.Hour},
		{"You've hit your limit · resets 1:30am (UTC)", "", "usage limit", locks.Limited, 13*time.Hour + 30*time.Minute},
	} {
		a := describeLines(t, agents.Look{}, replied(0), said(1, "fix it"), gaveUp(c.text, c.fields), requested(4))
		got := a.Trouble
		resetIsRight := got.ResetsAt.IsZero() && c.resetsIn == 0 || got.ResetsAt.Equal(noon.Add(c.resetsIn))
		if got.Kind != c.kind || !strings.Contains(got.Cause, c.cause) || strings.Contains(got.Cause, "BODY") || !resetIsRight {
			t.Errorf("%s: %+v", c.text, got)
		}
		if !a.Finished.IsZero() || a.LastPrompt != "fix it" || a.LastReply != "done" {
			t.Errorf("%s: %+v", c.text, a)
		}
	}
}

func TestOnlyTheNewestMessageSaysHowATurnWent(t *testing.T) {
	failure, title := gaveUp("API Error: 401", ""), entry("api-request", 8, `"querySource":"generate_session_title"`)
	for name, c := range map[string]struct {
		lines    []string
		kind     locks.TroubleKind
		finished bool
	}{
		"a new prompt":         {[]string{failure, said(6, "again")}, 0, false},
		"a good reply":         {[]string{failure, said(6, "again"), requested(7), requested(8), replied(9)}, 0, true},
		"it went on by itself": {[]string{failure, requested(9)}, 0, false},
		"a slash command":      {[]string{failure, said(6, "<command-name>/model</command-name>")}, locks.TurnFailed, false},
		"a fork's copy":        {[]string{gaveUp("API Error: 401", `"session_id":"parent","sessionId":"fork",`)}, 0, false},
		"a sub-agent's error":  {[]string{replied(1), gaveUp("API Error: 401", `"isSidechain":true,`)}, 0, true},
		"interrupted":          {[]string{replied(1), said(2, "[Request interrupted by user]")}, 0, false},
		"one try and a title":  {[]string{said(6, "go"), requested(5), requested(7), title}, 0, false},
		"two tries":            {[]string{said(6, "go"), requested(7), requested(8)}, locks.Retrying, false},
		"an older retry":       {[]string{said(6, "go"), entry("system", 7, `"subtype":"api_error"`)}, locks.Retrying, false},
	} {
		if a := describeLines(t, agents.Look{}, c.lines...); a.Trouble.Kind != c.kind || a.Finished.IsZero() == c.finished {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func showing(lines ...string) agents.Look {
	owner := &proc.Process{Identity: proc.Identity{PID: 77}, Started: noon, TTY: 1}
	return agents.Look{Owner: owner, Now: time.Now().Add(time.Minute), Screen: func() []string { return lines }}
}

func TestTheScreenSaysWhyARequestIsRetriedAndWhenItGotThrough(t *testing.T) {
	const retrying = "✻ Connection dropped (ECONNRESET) · retrying in 2s · attempt 3/4"
	if a := describeLines(t, showing(retrying), said(1, "go"), requested(2)); !strings.Contains(a.Trouble.Cause, "connection") {
		t.Errorf("retrying: %+v", a.Trouble)
	}
	if a := describeLines(t, showing("  "+retrying), said(1, "go"), requested(2)); a.Trouble.Kind != 0 {
		t.Errorf("quoted in a reply: %+v", a.Trouble)
	}
	if a := describeLines(t, showing("✻ Thinking…", "esc to interrupt"), said(1, "go"), requested(2),
		requested(3)); a.Trouble.Kind != 0 {
		t.Errorf("got through: %+v", a.Trouble)
	}
}

func TestAnOwnerWithNoMarkerWaitsAtItsDialog(t *testing.T) {
	const trusted = `{"hasCompletedOnboarding":true,"projects":{"/src":{"hasTrustDialogAccepted":true}}}`
	for name, c := range map[string]struct {
		screen            []string
		marker, cwd, asks string
	}{
		"a wrapped question":    {[]string{" Do you want to use", " this API key?"}, "1.json", "/src", "API key"},
		"a theme":               {[]string{"Choose the text style"}, "1.json", "/src", "theme"},
		"words at the prompt":   {[]string{"Trust this folder?", "? for shortcuts"}, "1.json", "/new", ""},
		"it has its marker":     {[]string{"Trust this folder?"}, "77.json", "/new", ""},
		"no tmux, not trusted":  {nil, "1.json", "/new", "trust"},
		"no tmux, trusted tree": {nil, "1.json", "/src/below", ""},
	} {
		root, look := filepath.Join(t.TempDir(), ".claude"), showing(c.screen...)
		look.Files = &locks.Reader{}
		agenttest.Put(t, filepath.Join(root, "sessions", c.marker), "{}")
		agenttest.Put(t, root+".json", trusted)
		a := agents.New(Definition()).Describe(locks.Conversation{Root: root, Cwd: c.cwd}, look).Activity
		if (a.State == locks.Waiting) != (c.asks != "") || !strings.Contains(a.Doing, c.asks) {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestOnlyProofMakesASessionEmpty(t *testing.T) {
	for fields, want := range map[string]bool{
		`"spare":true`:                                          true,
		`"nameSource":"derived","status":"idle"`:                true,
		`"nameSource":"derived","status":"idle","promptedAt":1`: false,
		`"status":"idle"`:                                       false,
	} {
		root := t.TempDir()
		path := agenttest.Put(t, filepath.Join(root, "sessions", "7.json"), `{"pid":7,"sessionId":"`+agenttest.SomeID+`",`+fields+`}`)
		isEmpty := func() bool {
			marker := locks.Content{File: proc.File{Path: path}, Bytes: locks.Slurp(path)}
			return parseMarker(marker, root, &locks.Reader{}).Activity.NoConversation
		}
		if isEmpty() != want {
			t.Errorf("%s: want %v", fields, want)
		}
		if agenttest.Put(t, filepath.Join(root, "projects", "-other", agenttest.SomeID+".jsonl"), said(1, "go")); isEmpty() {
			t.Errorf("%s: it is empty although it has a transcript", fields)
		}
	}
	cleared := said(1, "<command-name>/clear</command-name>")
	if !describeLines(t, agents.Look{}, cleared).NoConversation ||
		describeLines(t, agents.Look{}, cleared, said(2, "go")).NoConversation {
		t.Error("a session is empty from /clear until its first prompt")
	}
}

func TestATranscriptGivesTheFolderOfASessionWithNoMarker(t *testing.T) {
	root := t.TempDir()
	agenttest.Put(t, filepath.Join(root, "projects", "-src", agenttest.SomeID+".jsonl"), `{"cwd":"/src"}`, `{"cwd":"/src/below"}`)
	c := locks.Conversation{Root: root, SessionID: agenttest.SomeID}
	s := agents.New(Definition()).Describe(c, agents.Look{Files: &locks.Reader{}})
	if s.Conversation.Cwd != "/src" {
		t.Errorf("%+v", s.Conversation)
	}
}

func TestCallsThatNeverRanAreToldApart(t *testing.T) {
	const use = `"message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"make"}}]}`
	asked, started := entry("assistant", 1, `"version":"2.1.358","requestRef":"r",`+use), entry("call-started", 2, `"toolUseId":"a"`)
	result := func(fields string, failed bool) string {
		return entry("user", 3, fmt.Sprintf(`%s"message":{"content":[{"tool_use_id":"a","is_error":%v}]}`, fields, failed))
	}
	for name, c := range map[string]struct {
		lines []string
		want  agents.Outcome
	}{
		"ran":                     {[]string{asked, result("", false)}, agents.Ran},
		"interrupted as it ran":   {[]string{asked, started, result(`"toolDenialKind":"user-rejected",`, true)}, agents.Ran},
		"its start came first":    {[]string{started, asked}, agents.Ran},
		"refused":                 {[]string{asked, result(`"toolDenialBeforeRun":true,`, true)}, agents.Refused},
		"killed at the question":  {[]string{asked}, agents.Unanswered},
		"closed by a resume":      {[]string{asked, result("", true)}, agents.Unanswered},
		"an older version's call": {[]string{entry("assistant", 1, `"version":"2.1.112",`+use)}, ""},
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "projects", "-src", agenttest.SomeID+".jsonl"), c.lines...)
		if calls := listCalls(root, noon); len(calls) != 1 || calls[0].Outcome != c.want {
			t.Errorf("%s: %+v", name, calls)
		}
	}
}
