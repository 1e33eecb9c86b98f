package pi

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents/agenttest"
)

func said(message string) string {
	return fmt.Sprintf(`{"type":"message","timestamp":%q,"message":{%s}}`, time.Now().Format(time.RFC3339), message)
}

func session(t *testing.T, lines ...string) locks.Conversation {
	t.Helper()
	root := t.TempDir()
	header := entryAt(0, "session", `"id":"abcd","cwd":"/src"`)
	agenttest.Put(t, filepath.Join(root, "sessions/--src--/2026-03-01T10-00-00-000Z_abcd.jsonl"), append([]string{header}, lines...)...)
	return locks.Conversation{SessionID: "abcd", Root: root, Cwd: "/src"}
}

func TestTheTranscriptSaysHowATurnStands(t *testing.T) {
	const reply = `"role":"assistant","model":"gpt","usage":{"input":10,"output":3,"cacheRead":20},`
	prompt, answer := said(`"role":"user","content":"fix it"`), said(reply+`"stopReason":"stop","content":[{"type":"text","text":"done"}]`)
	calls := said(reply + `"stopReason":"toolUse","content":[{"type":"toolCall","id":"a","name":"bash","arguments":{"command":"make"}},` +
		`{"type":"toolCall","id":"b","name":"read","arguments":{"path":"/src/a.go"}}]`)
	named := func(name string) string { return entryAt(1, "session_info", `"name":"`+name+`"`) }
	for want, lines := range map[string][]string{
		"working||fix it| 0/0":                    {prompt},
		"working|make|fix it|gpt 30/0":            {prompt, calls, answer[:len(answer)-2]},
		"working|read a.go|fix it|gpt 30/0":       {prompt, calls, said(`"role":"toolResult","toolCallId":"a"`)},
		"idle||fix it|gpt 30/0 finished":          {prompt, answer, said(`"role":"bashExecution","command":"ls"`)},
		"idle||fix it|gpt 30/0":                   {prompt, calls, said(`"role":"assistant","stopReason":"aborted"`)},
		"idle||fix it| 0/0 authentication failed": {prompt, said(`"role":"assistant","stopReason":"error","errorMessage":"401: no"`)},
		"idle||second|gpt 30/0 finished":          {named("first"), named("second"), strings.Repeat(prompt+"\n"+answer+"\n", 50)},
		"working||fix it|gpt 30/0":                {prompt, calls, said(`"role":"user","content":"go on"`)},
	} {
		c := session(t, lines...)
		for _, c.SessionID = range []string{"abcd", ""} {
			s := describe(c, agenttest.LookAt(""))
			got := strings.TrimSpace(agenttest.Brief(s) + " " + s.Activity.Trouble.Cause)
			if !s.Activity.Finished.IsZero() {
				got += " finished"
			}
			if got != want || s.Conversation.Likely != "abcd" {
				t.Errorf("got %q of %q, want %q", got, s.Conversation.Likely, want)
			}
		}
	}
}

func TestAProcessBesideAnotherIsShownNoConversation(t *testing.T) {
	c, look := session(t, said(`"role":"user","content":"fix it"`)), agenttest.LookAt("")
	c.SessionID, look.Alone = "", false
	if s := describe(c, look); s.Activity.State != "" || s.Conversation.Likely != "" {
		t.Errorf("it guessed %+v", s)
	}
}

func TestAResumeWithholdsTheToolsThatTheSessionLacked(t *testing.T) {
	all := said(`"role":"system","toolsAdded":[{"name":"read"},{"name":"bash"},{"name":"edit"},{"name":"write"},{"name":"--evil"}]`)
	for want, lines := range map[string][]string{
		"":            {all},
		" --no-tools": {said(`"role":"system"`)},
		" --exclude-tools bash,powershell,grep,find,ls": {all, said(`"role":"system","toolsRemoved":[{"name":"bash"}]`)},
	} {
		command, err := resume(session(t, lines...), "/home/dev", &locks.Reader{})
		if got := strings.Join(command.Argv, " "); err != nil || got != "pi --session abcd"+want || len(command.Notes) != 1 {
			t.Errorf("got %q, %q and %v, want %q", got, command.Notes, err, want)
		}
	}
}
