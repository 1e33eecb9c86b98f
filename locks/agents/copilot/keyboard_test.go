package copilot

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

const (
	choices = "❯ 1. Yes\n  2. Yes, and don't ask again\n  3. No (Esc to stop)\n\nenter to select ·\nesc to cancel"

	idleFooter    = " Interactive · / commands"
	workingFooter = " ● Working esc esc interrupt"
)

func asking(question, options string, subject ...string) string {
	return agenttest.Framed("a heading", agenttest.Framed(subject...), "", question, "", options)
}

func selecting(number string) string {
	return strings.Replace(strings.Replace(choices, "❯", " ", 1), "  "+number, "❯ "+number, 1)
}

func input(rows, footer string) string { return " ~/src\n---\n" + rows + "\n---\n" + footer }

func TestADialogIsAnsweredOnlyIfItShowsTheRequest(t *testing.T) {
	const run, command = "Do you want to run this command?", "rm -r build\nmake all"
	const write = "Write /src/a.txt\n@@ -1,0 +1,1 @@\n+hello"
	writing := func(line, file string) string {
		return agenttest.Framed("Create file", "1 +   "+line, "Do you want to create", file+"?", choices)
	}
	whole := asking(run, choices, "rm -r build", "make all")
	for name, c := range map[string]struct {
		picture, text string
		answered      bool
	}{
		"whole":            {whole, command, true},
		"wrapped":          {asking("Do you want to run\nthis command?", choices, "rm -r bu", "ild", "make", "all"), command, true},
		"second selected":  {asking(run, selecting("2"), "ls"), "ls", true},
		"path":             {asking("Do you want to allow this?", choices, "/etc"), "ls /etc" + pathLabel + "/etc", true},
		"address":          {asking("Do you want to allow this access?", choices, "http://a"), "curl" + urlLabel + "http://a", true},
		"file":             {writing("hello", "/src/a.txt"), write, true},
		"No selected":      {asking(run, selecting("3"), "ls"), "ls", false},
		"longer command":   {whole, "rm -r build", false},
		"shorter command":  {whole, command + " install", false},
		"another blank":    {asking(run, choices, "rm -r a b"), "rm -r ab", false},
		"top out of sight": {strings.SplitN(whole, "\n", 5)[4], "make all", false},
		"another path":     {asking("Do you want to allow this?", choices, "/usr"), "ls /etc" + pathLabel + "/etc", false},
		"another file":     {writing("hello", "/src/b.txt"), write, false},
		"another change":   {writing("bye", "/src/a.txt"), write, false},
		"another question": {asking("Do you trust the files in this folder?", choices, "ls"), "ls", false},
		"printed":          {whole + "\n" + input("❯ ‸", idleFooter), command, false},
		"no screen":        {"", command, false},
	} {
		for allow, want := range map[bool]string{true: "1", false: "Escape"} {
			key, err := answerKey(agenttest.Drawn(c.picture), locks.Request{ID: "r", Text: c.text}, allow)
			if c.answered && key != want || !c.answered && (key != "" || err == nil) {
				t.Errorf("%s, allow %t: %q, %v", name, allow, key, err)
			}
		}
	}
}

func TestTheInputBoxIsRead(t *testing.T) {
	for picture, want := range map[string]string{
		input("❯ ‸", idleFooter):                     "empty",
		input("❯ ‸", workingFooter):                  "empty C-c",
		"esc interrupt\n" + input("❯ ‸", idleFooter): "empty",
		input("❯ go\n  on‸", workingFooter):          "holds",
		input("❯ [Paste #1 - 30 lines]‸", ""):        "holds",
		input("❯ ‸my draft", workingFooter):          "",
		input("❯   ‸", idleFooter):                   "",
		input("❯\n  ‸", idleFooter):                  "",
		input("! ‸", " Shell"):                       "",
		input("! go on‸", " Shell"):                  "",
		input("❯ ‸", " ◉ Cancelling"):                "",
		asking("Run?", choices, "go on"):             "",
		"":                                           "",
	} {
		if got := agenttest.ReadInput(control.Keyboard, picture, "go on"); got != want {
			t.Errorf("got %q, want %q, of:\n%s", got, want, picture)
		}
	}
}

func TestTextThatCopilotWouldChangeIsRefused(t *testing.T) {
	for _, text := range []string{"/clear", "& ship it", "$", "fix #12", "a\tb", `a\`, "see @a", strings.Repeat("a", maxPaste+1)} {
		if checkPrompt(text) == nil {
			t.Errorf("%.20q passed", text)
		}
	}
	if err := checkPrompt("$(id) fixes #12.\n#{pane_id};"); err != nil {
		t.Error(err)
	}
}

func requested(id, command string) string {
	return happened("tool.execution_start", fmt.Sprintf(`"toolCallId":"c%s","arguments":{"command":%q}`, id, command)) + "\n" +
		happened("permission.requested", fmt.Sprintf(
			`"requestId":%q,"permissionRequest":{"kind":"shell","toolCallId":"c%[1]s","fullCommandText":%q}`, id, command))
}

func completed(id, kind string) string {
	return happened("permission.completed", fmt.Sprintf(`"requestId":%q,"result":{"kind":%q}`, id, kind))
}

func TestTheOldestOpenRequestIsGivenWhole(t *testing.T) {
	long := strings.Repeat("echo a; ", 5000)
	a := seen(session(t, asked, requested("1", "ls"), requested("2", long), requested("3", "make"), completed("1", "approved")))
	if a.Request != (locks.Request{ID: "2", Text: long}) || !slices.Equal(a.LastCalls, []string{"ls", a.Doing, "make"}) {
		t.Errorf("request %s has %d bytes, among %d calls", a.Request.ID, len(a.Request.Text), len(a.LastCalls))
	}
	for prompt, want := range map[string]string{
		`"kind":"path","paths":["/a","/b"]`: "cp /a /b\nPath access: /a, /b",
		`"kind":"url","url":"http://a"`:     "cp /a /b\nURL access: http://a",
		`"kind":"mcp"`:                      "",
	} {
		event := `"requestId":"1","permissionRequest":{"kind":"shell","fullCommandText":"cp /a /b"},"promptRequest":{` + prompt + `}`
		if a := seen(session(t, asked, happened("permission.requested", event))); a.Request.Text != want || a.State != locks.Waiting {
			t.Errorf("%s: %+v", prompt, a)
		}
	}
	if a := seen(session(t, asked, requested("1", "ls"), happened("abort", ""))); a.Request.ID != "" {
		t.Errorf("after an abort: %+v", a)
	}
}

func TestTheEventsConfirmAnswersAndPrompts(t *testing.T) {
	c := locks.Conversation{SessionID: agenttest.SomeID, Root: session(t, asked, happened("user.message", `"content":"a\nb"`),
		happened("user.message", `"content":"for a subagent","parentToolCallId":"c"`), requested("1", "ls"), requested("4", "ls"),
		completed("1", "approved"), completed("2", "denied-interactively-by-user"), completed("3", "cancelled"))}
	for id, want := range map[string]agents.RequestOutcome{
		"1": agents.Allowed, "2": agents.Denied, "3": agents.Denied, "4": agents.StillOpen, "5": agents.StillOpen,
	} {
		if got := readOutcome(c, locks.Request{ID: id}, nil); got != want {
			t.Errorf("request %s: got %d, want %d", id, got, want)
		}
	}
	all, none := readPrompts(c, noon, nil), readPrompts(c, noon.Add(time.Minute), nil)
	if !slices.Equal(all, []string{"fix it", "a\nb"}) || none != nil {
		t.Errorf("got %q, and later %q", all, none)
	}
}
