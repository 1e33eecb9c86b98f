package opencode

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

// asking draws the dialog for a command, with one of its buttons selected.
func asking(selected, command string) string {
	buttons := "  ┃\x1b[48;5;234m   Allow once   Allow always   Reject   enter confirm"
	if selected != "" {
		buttons = strings.Replace(buttons, " "+selected+" ", "\x1b[48;5;215m \x1b[38;5;232m"+selected+" \x1b[48;5;234m", 1)
	}
	return "     ▣  Build\n\n  ┃\n  ┃  △ Permission required\n  ┃    # Shell command\n  ┃\n  ┃  $ " +
		strings.ReplaceAll(command, "\n", "\n  ┃  ") + "\n  ┃\n" + buttons + "\n  ┃"
}

func input(rows, mode, footer string) string {
	return "     ▣  Build\n\n  ┃\n  ┃  " + strings.ReplaceAll(rows, "\n", "\n  ┃  ") + "\n  ┃\n  ┃  " + mode + "\n  ╹▀▀▀▀\n   " + footer
}

func withSidebar(picture string) string {
	rows := strings.Split(picture, "\n")
	for i, row := range rows {
		text := "a changed file"
		if i == len(rows)-1 {
			text = "• OpenCode 1.19.5"
		}
		rows[i] = row + strings.Repeat(" ", 70-ansi.StringWidth(strings.ReplaceAll(row, "‸", ""))) + text
	}
	return strings.Join(rows, "\n")
}

func TestADialogIsAnsweredOnlyIfItShowsTheRequest(t *testing.T) {
	whole := asking("Allow once", "rm -r build")
	for picture, want := range map[string]string{
		whole:                                    "Enter|Escape",
		withSidebar(whole):                       "Enter|Escape",
		asking("Allow once", "rm -r bu\nild"):    "Enter|Escape",
		asking("Allow always", "rm -r build"):    "|Escape",
		asking("Reject", "rm -r build"):          "|Escape",
		asking("", "rm -r build"):                "|Escape",
		asking("Allow once", "rm -r"):            "|",
		asking("Allow once", "rm -r build\n/"):   "|",
		whole + "\n\n" + input("‸", "Build", ""): "|",
		strings.Replace(whole, "# Shell command", "← Access external directory", 1): "|",
		"": "|",
	} {
		shown, request := agenttest.Drawn(picture), locks.Request{ID: "r", Text: "rm -r build"}
		allow, err := answerKey(shown, request, true)
		deny, _ := answerKey(shown, request, false)
		if allow+"|"+deny != want || (allow == "") != (err != nil) {
			t.Errorf("got %q and %q (%v), want %q, of:\n%s", allow, deny, err, want, picture)
		}
	}
}

func TestTheInputBoxIsRead(t *testing.T) {
	for picture, want := range map[string]string{
		input("‸", "Build", "ctrl+p commands"):              "empty",
		withSidebar(input("‸", "Build", "ctrl+p commands")): "empty",
		input(`‸Ask anything… "Fix tests"`, "Build", ""):    "empty",
		input("‸", "Build", "esc interrupt"):                "empty Escape Escape",
		input("‸", "Build", "esc again to interrupt"):       "empty Escape",
		input("go\non‸", "Build", "esc interrupt"):          "holds",
		input("[Pasted ~3 lines] ‸", "Build", ""):           "holds",
		input("‸my draft", "Build", ""):                     "",
		input("my draft\n\n‸", "Build", ""):                 "",
		input("  ‸", "Build", ""):                           "",
		input("‸", "Shell", "esc exit shell mode"):          "",
		"Search ‸\n" + input("", "Build", ""):               "",
		input("", "Build", ""):                              "",
		asking("Allow once", "go on"):                       "",
		"‸":                                                 "",
	} {
		if got := agenttest.ReadInput(control.Keyboard, picture, "go on"); got != want {
			t.Errorf("got %q, want %q, of:\n%s", got, want, picture)
		}
	}
}

func TestTheRequestIsTheOneOpenCallThatIsAskedAbout(t *testing.T) {
	build, started := shellCall(`"status":"running"`), shellCall(`"status":"running","metadata":{"output":""}`)
	list, screen := strings.Replace(build, "make", "ls", 1), ansi.Strip(asking("", "make"))
	for i, c := range []struct {
		parts        []string
		screen, want string
	}{
		{[]string{build}, screen, "p0 make"},
		{[]string{build}, inputField, " "},
		{[]string{build, list}, screen, "p0 make"},
		{[]string{started, build}, screen, "p1 make"},
		{[]string{build, build}, screen, " "},
		{[]string{strings.Replace(build, "bash", "edit", 1)}, screen, " "},
	} {
		if got := activityOf(writeSession(t, replied, open, c.parts...), "/src", c.screen).Request; got.ID+" "+got.Text != c.want {
			t.Errorf("case %d: got %+v", i, got)
		}
	}
}

func TestTheDatabaseConfirmsAnswersAndPrompts(t *testing.T) {
	path := writeSession(t, replied, open, shellCall(`"status":"running","metadata":{"output":""}`),
		shellCall(`"status":"error","error":"`+rejected+`."`), strings.Replace(shellCall(`"status":"running"`), "make", "ls", 1))
	c, files := locks.Conversation{Root: path, Likely: "ses_a"}, &locks.Reader{}
	for i, want := range []agents.RequestOutcome{agents.Allowed, agents.Denied, agents.StillOpen, agents.StillOpen} {
		if got := readOutcome(c, locks.Request{ID: fmt.Sprint("p", i)}, files); got != want {
			t.Errorf("request %d: got %d, want %d", i, got, want)
		}
	}
	all, none := readPrompts(c, replied, files), readPrompts(c, replied.Add(time.Second), files)
	if !slices.Equal(all, []string{"build"}) || none != nil {
		t.Errorf("got %q, and later %q", all, none)
	}
	if calls := activityOf(path, "/src", "").LastCalls; !slices.Equal(calls, []string{"make", "make", "ls"}) {
		t.Errorf("the last calls are %q", calls)
	}
}
