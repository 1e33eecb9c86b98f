package codex

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

// The ids are in the order of their times.
const (
	earlierTurn = "01a2b79f-0000-7000-8000-000000000001"
	threadID    = "01a2b7a0-0000-7000-8000-000000000002"
	laterTurn   = "01a2b7a1-0000-7000-8000-000000000003"
	plainStart  = `{"type":"session_meta","payload":{"cwd":"/src","originator":"codex-tui"}}`
	forkStart   = `{"type":"session_meta","payload":{"cwd":"/src","forked_from_id":"x"}}`
)

func event(payload string) string {
	return `{"timestamp":"2026-12-27T14:00:00Z","type":"event_msg","payload":{` + payload + `}}`
}

func prompt(text string) string {
	return event(`"type":"task_started"`) + "\n" +
		event(`"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"image"},{"text":"`+text+`"}]}`)
}

func turnEnd(turn, rest string) string {
	return event(`"type":"task_complete","turn_id":"` + turn + `",` + rest)
}

func failure(turn, info, message string) string {
	return turnEnd(turn, `"error":{"message":"`+message+` BODY","codex_error_info":`+info+`}`)
}

func putRollout(t *testing.T, root, id string, lines ...string) {
	agenttest.Put(t, filepath.Join(root, "sessions/2026/12/27/rollout-2026-12-27T13-00-00-"+id+".jsonl"), lines...)
}

func activityIn(root string, screen ...string) locks.Activity {
	look := agenttest.LookAt("")
	look.Screen = func() []string { return screen }
	return agents.New(Definition()).Describe(locks.Conversation{Root: root, SessionID: threadID}, look).Activity
}

func activityOf(t *testing.T, lines ...string) locks.Activity {
	root := t.TempDir()
	putRollout(t, root, threadID, lines...)
	return activityIn(root)
}

func TestAnErrorHasAPlainCauseUntilTheNextPrompt(t *testing.T) {
	for _, c := range []struct {
		info, message string
		kind          locks.TroubleKind
		cause         string
	}{
		{`{"http_connection_failed":{"http_status_code":401}}`, "", locks.TurnFailed, "authentication failed (HTTP 401)"},
		{`{"http_connection_failed":{"http_status_code":null}}`, "", locks.TurnFailed, "could not be reached"},
		{`{"response_too_many_failed_attempts":{"http_status_code":429}}`, "", locks.Limited, "rate limit"},
		{`{"response_too_many_failed_attempts":{"http_status_code":529}}`, "", locks.TurnFailed, "overloaded"},
		{`{"response_stream_disconnected":{"http_status_code":200}}`, "", locks.TurnFailed, "dropped"},
		{`"context_window_exceeded"`, "", locks.TurnFailed, "too long"},
		{`"project_spend_limit_exceeded"`, "", locks.TurnFailed, "spending limit"},
		{`"usage_limit_exceeded"`, "", locks.Limited, "usage limit"},
		{`"other"`, "unexpected status 402 Payment Required:", locks.TurnFailed, "billing"},
		{`"other"`, "stream disconnected before completion:", locks.TurnFailed, "dropped"},
		{`"BODY of a new kind"`, "", locks.TurnFailed, "ended in an error"},
		{`null`, "", locks.TurnFailed, "ended in an error"},
	} {
		lines := []string{plainStart, prompt("go"), failure(laterTurn, c.info, c.message)}
		a := activityOf(t, lines...)
		if cause := a.Trouble.Cause; a.Trouble.Kind != c.kind || !strings.Contains(cause, c.cause) || strings.Contains(cause, "BODY") {
			t.Errorf("%s: %+v, want %q", c.info, a.Trouble, c.cause)
		}
		if !a.Finished.IsZero() {
			t.Errorf("%s counts as finished", c.info)
		}
		if next := activityOf(t, append(lines, prompt("again"))...); next.Trouble != (locks.Trouble{}) {
			t.Errorf("%s outlasts the next prompt: %+v", c.info, next.Trouble)
		}
	}
}

func TestALimitResetsWithTheLastWindowThatIsUsedUp(t *testing.T) {
	hour := time.Date(2026, 12, 27, 15, 0, 0, 0, time.UTC)
	week := hour.AddDate(0, 0, 7)
	for used, want := range map[[2]int]time.Time{{100, 12}: hour, {40, 100}: week, {100, 100}: week, {99, 12}: {}} {
		limits := event(fmt.Sprintf(`"type":"token_count","rate_limits":{"primary":{"used_percent":%d,"resets_at":%d},`+
			`"secondary":{"used_percent":%d,"resets_at":%d}}`, used[0], hour.Unix(), used[1], week.Unix()))
		a := activityOf(t, plainStart, prompt("go"), limits, failure(laterTurn, `"usage_limit_exceeded"`, ""))
		if !a.Trouble.ResetsAt.Equal(want) {
			t.Errorf("%v percent: resets at %v, want %v", used, a.Trouble.ResetsAt, want)
		}
	}
}

func TestAForkHasOnlyItsOwnErrors(t *testing.T) {
	for turn, failed := range map[string]bool{earlierTurn: false, laterTurn: true} {
		a := activityOf(t, forkStart, prompt("go"), failure(turn, `"unauthorized"`, ""))
		if (a.Trouble.Kind == locks.TurnFailed) != failed || !a.Finished.IsZero() {
			t.Errorf("turn %s: %+v", turn, a)
		}
	}
}

func TestOnlyATurnThatEndedWellIsFinished(t *testing.T) {
	lines := []string{plainStart, prompt("first"), turnEnd(laterTurn, `"last_agent_message":"done"`)}
	if a := activityOf(t, lines...); a.Finished.IsZero() || a.LastPrompt != "first" || a.LastReply != "done" || a.NoConversation {
		t.Errorf("after a reply: %+v", a)
	}
	a := activityOf(t, append(lines, prompt("second"), event(`"type":"turn_aborted"`))...)
	if !a.Finished.IsZero() || a.LastPrompt != "second" || a.LastReply != "done" {
		t.Errorf("after an interrupt: %+v", a)
	}
}

func TestARetryIsReadOffTheStatusLine(t *testing.T) {
	root := t.TempDir()
	putRollout(t, root, threadID, plainStart, prompt("go"))
	got := activityIn(root, "• Reconnecting... 3/5 (2s • esc to interrupt)", "  └ Unexpected status 503 Unavailable: BODY").Trouble
	if got.Kind != locks.Retrying || got.Cause != "it is retrying: the model's server is overloaded (HTTP 503)" {
		t.Errorf("got %+v", got)
	}
	if got := activityIn(root, "› why Reconnecting... 3/5", "• Working (2s • esc to interrupt)").Trouble; got.Kind != 0 {
		t.Errorf("a prompt was taken for a retry: %+v", got)
	}
}

func TestAMissingRolloutProvesNoConversationOnlyWithNoOtherTrace(t *testing.T) {
	for file, want := range map[string]bool{
		"config.toml": true, "history.jsonl": false, "session_index.jsonl": false, "archived_sessions/rollout-" + threadID + ".jsonl": false,
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, file), `{"id":"`+threadID+`","thread_name":"x"}`)
		if got := activityIn(root).NoConversation; got != want {
			t.Errorf("with %s: %v", file, got)
		}
	}
}

func TestACallRanOrWasRefusedOnlyWhereTheRolloutSaysSo(t *testing.T) {
	output := func(text string) string {
		return event(`"type":"function_call_output","call_id":"c","output":"` + text + `"`)
	}
	declined := event(`"type":"item_completed","item":{"id":"c","status":"declined"}`)
	for tail, want := range map[string]agents.Outcome{
		"":                        "",
		output("aborted by user"): "",
		declined + "\n" + output(`Wall time: 1 seconds\naborted by user`):                              agents.Refused,
		output(`Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 1\nexec command rejected`): agents.Ran,
	} {
		root := t.TempDir()
		putRollout(t, root, threadID, plainStart, event(`"type":"function_call","call_id":"c","name":"exec_command"`), tail)
		if calls := listCalls(root, time.Time{}); len(calls) != 1 || calls[0].Outcome != want {
			t.Errorf("%s: %+v, want %q", tail, calls, want)
		}
	}
}
