package gemini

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

const (
	prompt    = `"type":"user","content":[{"text":"build"}]`
	reply     = `"type":"gemini","content":"built","tokens":{"input":5}`
	badKey    = `"type":"error","content":"[API Error: {\"error\":{\"code\":401,\"message\":\"sk-secret\"}}]"`
	cancelled = `"type":"info","content":"Request cancelled."`

	inputField  = "──────────\n Shift+Tab to accept edits\n\n >   Type your message\n workspace\n"
	quotaDialog = "╭────╮\n│ │\n│ Usage limit reached for m. │\n│ Access resets at 3:04 PM GMT+5:30. │\n│ ● 1. Keep trying │\n╰────╯\n\n"
	trustDialog = " ╭────╮\n │ │\n │ Do you trust the files in this folder? │\n │ ● 1. Trust folder │\n ╰────╯\n"
	retryLine   = " ⠋ Trying to reach m (Attempt 2/10) (esc to cancel, 4s)\n"
)

// writeChat makes a profile with one chat, whose messages are given without their braces and times.
func writeChat(t *testing.T, messages ...string) (root string) {
	root, then := t.TempDir(), time.Now().Add(-time.Minute).Format(time.RFC3339)
	lines := []string{fmt.Sprintf(`{"sessionId":%q,"startTime":%q}`, agenttest.SomeID, then)}
	for _, message := range messages {
		lines = append(lines, fmt.Sprintf(`{"timestamp":%q,%s}`, then, message))
	}
	agenttest.Put(t, filepath.Join(root, "projects.json"), `{"projects":{"/src":"src"}}`)
	agenttest.Put(t, filepath.Join(root, "tmp/src/chats/session-2026-01-02T03-04-"+agenttest.SomeID[:8]+".jsonl"), lines...)
	return root
}

func activityOf(root, title, screen string) locks.Activity {
	look := agenttest.LookAt(title)
	look.Screen = func() []string { return strings.Split(screen, "\n") }
	return agents.New(Definition()).Describe(locks.Conversation{Root: root, Cwd: "/src"}, look).Activity
}

func TestTheChatSaysHowATurnEnded(t *testing.T) {
	const interruptedCall = `"type":"user","content":[{"functionResponse":{"response":{"error":"[Operation Cancelled] Reason: x"}}}]`
	for want, messages := range map[string][]string{
		"idle||finished:false|empty:true||":                            {`"type":"user","content":[{"text":"<session_context>"}]`},
		"idle||finished:true|empty:false|build|built":                  {prompt, badKey, prompt, reply},
		"idle|authentication failed|finished:false|empty:false|build|": {prompt, badKey, `"type":"info","content":"This request failed."`},
		"working||finished:false|empty:false|build|":                   {prompt, badKey, prompt},
		"idle||finished:false|empty:false|build|built":                 {prompt, reply, prompt, cancelled},
		"idle||finished:false|empty:false|build|":                      {prompt, cancelled, interruptedCall},
	} {
		a := activityOf(writeChat(t, messages...), "", "")
		got := fmt.Sprintf("%s|%s|finished:%t|empty:%t|%s|%s",
			a.State, a.Trouble.Cause, !a.Finished.IsZero(), a.NoConversation, a.LastPrompt, a.LastReply)
		if got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestOnlyGeminisOwnDialogsAndSpinnerCount(t *testing.T) {
	asked, fresh := writeChat(t, prompt), writeChat(t)
	for name, c := range map[string]struct {
		root, title, screen string
		state               locks.State
		trouble             locks.TroubleKind
	}{
		"quota dialog":          {asked, "✦  Working… (src)", quotaDialog, locks.Waiting, locks.Limited},
		"printed quota dialog":  {asked, "✦  Working… (src)", quotaDialog + inputField, locks.Working, 0},
		"retry":                 {asked, "✦  Working… (src)", retryLine + inputField, locks.Working, locks.Retrying},
		"printed retry":         {asked, "✦  Working… (src)", " " + retryLine + inputField, locks.Working, 0},
		"a thought in a title":  {asked, "✦  Action Required (src)", inputField, locks.Working, 0},
		"trust dialog":          {fresh, "◇  Ready (src)", trustDialog, locks.Waiting, 0},
		"dialog with no record": {t.TempDir(), "◇  Ready (src)", trustDialog, locks.Waiting, 0},
		"printed trust dialog":  {fresh, "◇  Ready (src)", trustDialog + inputField, locks.Idle, 0},
	} {
		if a := activityOf(c.root, c.title, c.screen); a.State != c.state || a.Trouble.Kind != c.trouble {
			t.Errorf("%s: %+v", name, a)
		}
	}
	if reset := activityOf(asked, "", quotaDialog).Trouble.ResetsAt; reset.UTC().Format("15:04") != "09:34" {
		t.Errorf("the limit resets at %s", reset)
	}
}

func TestACallThatWasDeniedIsRefused(t *testing.T) {
	call := func(id, status, failure string) string {
		return fmt.Sprintf(`"type":"gemini","toolCalls":[{"id":%q,"args":{"command":%[1]q},"status":%q,`+
			`"result":[{"functionResponse":{"response":{"error":%q}}}]}]`, id, status, failure)
	}
	root := writeChat(t, call("denied", "scheduled", ""), call("denied", "cancelled", "[Operation Cancelled] Reason: User denied execution."),
		call("done", "success", ""), call("open", "scheduled", ""), call("cut", "cancelled", "[Operation Cancelled] Reason: User cancelled operation"))
	want := map[string]agents.Outcome{"denied": agents.Refused, "done": agents.Ran, "open": "", "cut": ""}
	calls := listCalls(root, time.Now().Add(-time.Hour))
	for _, c := range calls {
		if c.Outcome != want[c.Text] {
			t.Errorf("%+v", c)
		}
	}
	if len(calls) != len(want) {
		t.Errorf("%+v", calls)
	}
}

func TestSubcommandsAndTheirAliasesAreNoSessions(t *testing.T) {
	for args, helper := range map[string]bool{
		"extension list": true, "skill list": true, "hook migrate": true, "-d extensions list": true, "-m skill": false, "fix skill": false,
	} {
		program := proc.Program{Exe: "/node", Argv: strings.Fields("node gemini " + args), Script: "/@google/gemini-cli/gemini.js"}
		if seen, ok := agents.New(Definition()).Recognise(program); !ok || (seen.Part == agents.Helper) != helper {
			t.Errorf("%s: %+v, %t", args, seen, ok)
		}
	}
}

func TestAResumedSessionIsNeverSaidToBeEmpty(t *testing.T) {
	for args, want := range map[string]bool{"": true, "--resume latest": false, "-r 2": false} {
		c := flagTable.Launch(strings.Fields(args))
		c.Root, c.Cwd = writeChat(t), "/src"
		if got := agents.New(Definition()).Describe(c, agenttest.LookAt("")).Activity.NoConversation; got != want {
			t.Errorf("%q: %t", args, got)
		}
	}
}
