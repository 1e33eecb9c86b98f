package gemini

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func asking(command ...string) string {
	return agenttest.Framed("? Shell  a test", agenttest.Framed(command...), "Allow execution of [Shell]?", "",
		"  1. Allow once", "● 2. Allow for this session", "  3. No, suggest changes (esc)") + "\n"
}

func input(rows string) string {
	return "---\n Shift+Tab to accept edits\n\n" + rows + "\n\n workspace     /model\n ~/src"
}

var empty = input(" >   Type your message or @path/to/file")

func TestADialogIsAnsweredOnlyIfItShowsTheRequest(t *testing.T) {
	for picture, answered := range map[string]bool{
		asking("rm -r build"):                         true,
		asking("rm -r bu", "ild"):                     true,
		asking("rm -r bu ild"):                        false,
		asking("rm -r build /"):                       false,
		asking("... 18 hidden (Ctrl+O) ...", "build"): false,
		asking("rm -r build") + empty:                 false,
		strings.Replace(asking("rm -r build"), "Allow once", "Allow always", 1): false,
		quotaDialog: false,
	} {
		for allow, want := range map[bool]string{true: "1", false: "Escape"} {
			key, err := answerKey(agenttest.Drawn(picture), locks.Request{ID: "r", Text: "rm -r build"}, allow)
			if answered && key != want || !answered && (key != "" || err == nil) {
				t.Errorf("allow %t gave %q, %v, of:\n%s", allow, key, err, picture)
			}
		}
	}
}

func TestTheInputBoxIsRead(t *testing.T) {
	const spinner = " ⠴ Thinking... (esc to cancel, 2s)\n"
	for picture, want := range map[string]string{
		empty: "empty",
		input(" *   Type your message or\n   @path/to/file"): "empty",
		spinner + empty:                         "empty Escape",
		spinner + "\n" + empty:                  "empty",
		spinner + input(" > go\n\n   on"):       "",
		input(" > [Pasted Text: 30 lines]"):     "",
		empty + "\n" + input(" > my draft"):     "",
		input(" >"):                             "",
		input(" !   Type your shell command"):   "",
		input(" ! go on"):                       "",
		input(" >   Press 'i' for INSERT mode"): "",
		empty + "\n" + asking("go on"):          "",
		"":                                      "",
	} {
		if got := agenttest.ReadInput(control.Keyboard, picture, "go on"); got != want {
			t.Errorf("got %q, want %q, of:\n%s", got, want, picture)
		}
	}
}

func calling(calls ...string) string {
	return `"type":"gemini","toolCalls":[` + strings.Join(calls, ",") + `]`
}

func shell(id, command, status string) string {
	result := ""
	if status == "cancelled" {
		result = `,"result":[{"functionResponse":{"response":{"error":"[Operation Cancelled] Reason: User denied execution."}}}]`
	}
	return fmt.Sprintf(`{"id":%q,"name":"run_shell_command","args":{"command":%q},"status":%q%s}`, id, command, status, result)
}

func TestTheRequestIsTheOneOpenCallThatIsAskedAbout(t *testing.T) {
	list, build := shell("1", "ls", "scheduled"), shell("2", "make", "scheduled")
	for _, c := range []struct{ calls, title, screen, want string }{
		{calling(list), "Action Required", "", "1 ls"},
		{calling(list), "Working", "", " "},
		{calling(list, build), "Action Required", asking("make"), "2 make"},
		{calling(list, build), "Action Required", "", " "},
		{calling(build, shell("3", "make", "scheduled")), "Action Required", asking("make"), " "},
		{calling(`{"id":"1","name":"mcp_run","args":{"command":"ls"},"status":"scheduled"}`), "Action Required", "", " "},
	} {
		if got := activityOf(writeChat(t, prompt, c.calls), c.title, c.screen).Request; got.ID+" "+got.Text != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestTheChatConfirmsAnswers(t *testing.T) {
	root := writeChat(t, prompt, calling(shell("1", "ls", "scheduled")),
		calling(shell("1", "ls", "success"), shell("2", "make", "cancelled"), shell("3", "id", "scheduled")))
	c, files := locks.Conversation{Root: root, Likely: agenttest.SomeID}, &locks.Reader{}
	for id, want := range map[string]agents.RequestOutcome{"1": agents.Allowed, "2": agents.Denied, "3": agents.StillOpen} {
		if got := readOutcome(c, locks.Request{ID: id}, files); got != want {
			t.Errorf("request %s: got %d, want %d", id, got, want)
		}
	}
	if calls := activityOf(root, "", "").LastCalls; !slices.Equal(calls, []string{"ls", "make", "id"}) {
		t.Errorf("the last calls are %q", calls)
	}
}
