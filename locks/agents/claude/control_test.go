package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc/screen"
)

// drawn makes a screen of rows that are parted by |. A row of = is a solid line, and one of ~ a dashed one.
func drawn(rows string) screen.Screen {
	shown := screen.Screen{Width: 30}
	for row := range strings.SplitSeq(rows, "|") {
		if line, isLine := map[string]string{"=": solidLine, "~": dashedLine}[row]; isLine {
			row = strings.Repeat(line, shown.Width)
		}
		shown.Lines = append(shown.Lines, row)
	}
	shown.Styled = slices.Clone(shown.Lines)
	return shown
}

const choices = "| Do you want to proceed?| ❯ 1. Yes|   2. No|| tab to amend · esc to| cancel|"

func TestOnlyTheRequestsOwnDialogIsAnswered(t *testing.T) {
	const (
		bash  = `{"name":"Bash","input":{"command":"make clean all"}}`
		edit  = `{"name":"Edit","input":{"file_path":"/p/a.go","old_string":"one","new_string":"two"}}`
		write = `{"name":"Write","input":{"file_path":"/p/a.go","content":"one\n  two\n"}}`
		mcp   = `{"name":"mcp__kv__put_all","input":{"key":"a b","o":{"x":[1]}}}`
	)
	for _, c := range []struct {
		call, rows string
		answered   bool
	}{
		{bash, "=| Bash command|~| make clean all|~" + choices, true},
		{bash, "=| Bash command · from an agent| why|~| │ make cle| │ an all|~" + choices, true},
		{bash, "=| Bash command|~| make clean all|~" + choices + "──── db-migrate ─", true},
		{bash, "=| Bash command|~| make clean all|~" + choices + "──── db-migrate ─|❯|=", false},
		{bash, "=| Bash command|~| make clean all -B|~" + choices, false},
		{bash, "=| Bash command| make clean all|~| rm -r x|~" + choices, false},
		{bash, "=| Tool use|~| make clean all|~" + choices, false},
		{bash, " Bash command|~| make clean all|~" + choices, false},
		{bash, "", false},
		{bash, "=|~| make clean all|~" + choices, false},
		{bash, "=| Bash command|~| rm -r x|~| make clean all|~" + choices, false},
		{bash, "=| Bash command|~| make clean all|~" + choices + "=|❯|=", false},
		{bash, "=| Bash command|~| make clean all|~|   1. Yes| ❯ 2. No| esc to cancel", false},
		{bash, "=| Bash command|~| make clean all|~| ❯ 1. Yes, and tell Claude| esc to cancel", false},
		{bash, "=| Bash command|~| make clean all|~" + choices + "$", false},
		{edit, "=| Edit file| a.go|~| 1 -x one| 1 +x t|   +wo|~" + choices, true},
		{edit, "=| Edit file| a.go|~| 1 -x two| 1 +x one|~" + choices, false},
		{edit, "=| Edit file| b/a.go|~| 1 -x one| 1 +x two|~" + choices, false},
		{write, "=| Create file| a.go|~|  1 one|  2   two|~" + choices, true},
		{write, "=| Create file| a.go|~|  1 one|~" + choices, false},
		{write, "=| Overwrite file| a.go|~| 1 -x| 1 +three|~" + choices, false},
		{mcp, `=| Tool use| kv — Put All Tool: (MCP)|~| key: "a b"| o: { x: [1] }|~` + choices, true},
		{mcp, `=| Tool use| kv — Put All Tool: (MCP)|~| key: "a c"| o: { x: [1] }|~` + choices, false},
		{mcp, `=| Tool use| kv — Drop Tool: (MCP)|~| key: "a b"| o: { x: [1] }|~` + choices, false},
		{`{"name":"Read","input":{"file_path":"/etc/hosts"}}`, "=| Read file|~| Read(/etc/hosts)|~" + choices, true},
		{`{"name":"ExitPlanMode","input":{"plan":"go"}}`, "=| Ready to code?|~| go|~" + choices, false},
	} {
		for allow, want := range map[bool]string{true: "1", false: "Escape"} {
			if key, err := answerKey(drawn(c.rows), locks.Request{Call: c.call}, allow); (err == nil) != c.answered || c.answered && key != want {
				t.Errorf("%s: got %q, %v", c.rows, key, err)
			}
		}
	}
}

func TestOnlyAnEmptyInputBoxTakesAPrompt(t *testing.T) {
	for _, c := range []struct {
		rows, styled string
		x            int
		empty, holds bool
	}{
		{"=|❯\u00a0|=| ? for shortcuts", "", 2, true, false},
		{"=|❯\u00a0Try this|=", "❯\u00a0\x1b[7mT\x1b[0;2m\x1b[39m\x1b[49mry this", 2, true, false},
		{"=|❯\u00a0go on|=", "❯\u00a0\x1b[7mg\x1b[0m\x1b[39m\x1b[49mo on", 2, false, true},
		{"=|❯\u00a0|=", "", 5, false, false},
		{"=|❯\u00a0||=", "", 2, false, false},
		{"=|❯\u00a0xgo on|=", "", 8, false, false},
		{"=|❯\u00a0[Pasted text #1 +39 lines]|=", "", 28, false, true},
		{"=|!\u00a0go on|=", "", 7, false, false},
		{"=| Bash command|~| go on|~" + choices, "", 2, false, false},
	} {
		shown := drawn(c.rows)
		if shown.CursorX, shown.CursorY = c.x, 1; c.styled != "" {
			shown.Styled[1] = c.styled
		}
		if empty, holds := checkInputEmpty(shown), checkInputHolds(shown, "go on"); (empty == nil) != c.empty || (holds == nil) != c.holds {
			t.Errorf("%q: %v; %v", c.rows, empty, holds)
		}
	}
}

func TestTheRequestIsTheCallThatIsAskedAbout(t *testing.T) {
	call := func(reply, id, tool string) string {
		return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"id":%q,"content":[{"type":"tool_use","id":%q,"name":%q,"input":{"command":"make %[3]s"}}]}}`,
			time.Now().Format(time.RFC3339), reply, id, tool)
	}
	const started = `{"type":"call-started","toolUseId":"a"}`
	for name, c := range map[string]struct {
		waitingFor, screen, want string
		main, subagent           []string
	}{
		"the first of two":   {"permission prompt", "", "a", []string{call("m", "a", "Bash"), call("m", "b", "Bash")}, nil},
		"the first runs":     {"permission prompt", "", "b", []string{call("m", "a", "Bash"), call("m", "b", "Bash"), started}, nil},
		"an older reply":     {"permission prompt", "", "b", []string{call("l", "a", "Bash"), call("m", "b", "Bash")}, nil},
		"a torn line":        {"permission prompt", "", "", []string{strings.TrimSuffix(call("m", "a", "Bash"), "}]}}")}, nil},
		"a plan":             {"permission prompt", "", "", []string{call("m", "a", "ExitPlanMode")}, nil},
		"another dialog":     {"dialog open", "", "", []string{call("m", "a", "Bash")}, nil},
		"a subagent":         {"permission prompt", "", "s", []string{call("m", "a", "Agent")}, []string{call("n", "s", "Bash")}},
		"two with no screen": {"permission prompt", "", "", []string{call("m", "a", "Bash")}, []string{call("n", "s", "Bash")}},
		"two, and the screen": {"permission prompt", "=| Bash command|~| make s|~" + choices, "s",
			[]string{call("m", "a", "Bash")}, []string{call("n", "s", "Bash")}},
	} {
		conversation := locks.Conversation{Root: t.TempDir(), Cwd: "/p", SessionID: agenttest.SomeID}
		base := filepath.Join(conversation.Root, "projects", "-p", agenttest.SomeID)
		agenttest.Put(t, base+".jsonl", c.main...)
		agenttest.Put(t, filepath.Join(base, "subagents", "agent-1.jsonl"), c.subagent...)
		agenttest.Put(t, filepath.Join(conversation.Root, "sessions", "0.json"), `{"status":"waiting","waitingFor":"`+c.waitingFor+`"}`)
		look := agenttest.LookAt("")
		look.Screen = func() []string { return drawn(c.screen).Lines }
		got := describe(conversation, look).Activity
		if got.Request.ID != c.want || c.want != "" && (got.Request.Text != "make "+c.want || got.Doing != got.Request.Text) {
			t.Errorf("%s: got %+v, doing %q", name, got.Request, got.Doing)
		}
		if c.want != "" && (len(got.LastCalls) == 0 || outcome(conversation, got.Request, look.Files) != agents.StillOpen) {
			t.Errorf("%s: it has an outcome, or there are no last calls: %q", name, got.LastCalls)
		}
	}
}

func TestALongPasteIsReadWithoutItsTags(t *testing.T) {
	if got := withoutPasteTags("\n\n<pasted_content id=\"b9f3\">\none\ntwo\n</pasted_content id=\"b9f3\">\n"); got != "one\ntwo" {
		t.Errorf("got %q", got)
	}
}

func TestAScreenWithNoInputBoxIsNotTakenForAnotherText(t *testing.T) {
	if err := checkInputHolds(drawn("$ go on"), "go on"); err == nil || !strings.Contains(err.Error(), "does not show the input box") {
		t.Errorf("got %v", err)
	}
}
