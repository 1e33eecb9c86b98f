package agenttest

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc/screen"
)

// drawnWidth is the width of a drawn screen.
const drawnWidth = 60

// Drawn makes a screen from its picture. A row of --- stands for a rule from edge to edge, and ‸ for the cursor.
func Drawn(picture string) screen.Screen {
	shown := screen.Screen{Width: drawnWidth, CursorHidden: true}
	for row, styled := range strings.Split(picture, "\n") {
		if styled == "---" {
			styled = strings.Repeat("─", drawnWidth)
		}
		if before, _, found := strings.Cut(ansi.Strip(styled), "‸"); found {
			shown.CursorX, shown.CursorY, shown.CursorHidden = utf8.RuneCountInString(before), row, false
		}
		styled = strings.TrimRight(strings.ReplaceAll(styled, "‸", ""), " ")
		shown.Lines, shown.Styled = append(shown.Lines, ansi.Strip(styled)), append(shown.Styled, styled)
	}
	return shown
}

// Framed draws a rounded frame around some rows.
func Framed(rows ...string) string {
	return "╭───╮\n│ " + strings.ReplaceAll(strings.Join(rows, "\n"), "\n", " │\n│ ") + " │\n╰───╯"
}

// ReadInput says what a keyboard makes of a picture: "empty", "holds" for the pasted text, and the keys that would interrupt.
func ReadInput(keyboard *agents.Keyboard, picture, pasted string) string {
	var words []string
	shown := Drawn(picture)
	if keyboard.CheckInputEmpty(shown) == nil {
		words = append(words, "empty")
	}
	if keyboard.CheckInputHolds != nil && keyboard.CheckInputHolds(shown, pasted) == nil {
		words = append(words, "holds")
	}
	keys, _ := keyboard.InterruptKeys(shown)
	return strings.Join(append(words, keys...), " ")
}

// FuzzKeyboard fuzzes all that reads an agent's screen. The first picture must be the dialog that asks for "rm -r build".
// On any screen, a key answers only a command that is shown, and a dialog is never also an input box.
func FuzzKeyboard(f *testing.F, keyboard *agents.Keyboard, requestFor func(command string) locks.Request, pictures ...string) {
	const command, unshown = "rm -r build", "unshown-command"
	if _, err := keyboard.AnswerKey(Drawn(pictures[0]), requestFor(command), true); err != nil {
		f.Fatalf("the first picture is not answered: %v", err)
	}
	for _, picture := range pictures {
		f.Add(picture, command)
	}
	f.Add("", " ")
	f.Fuzz(func(t *testing.T, picture, text string) {
		shown := Drawn(picture)
		allow, notAnswered := keyboard.AnswerKey(shown, requestFor(text), true)
		if deny, _ := keyboard.AnswerKey(shown, requestFor(text), false); (notAnswered == nil) != (allow != "") || allow != "" && allow == deny {
			t.Errorf("%q allows (%v), and %q denies", allow, notAnswered, deny)
		}
		if input := ReadInput(keyboard, picture, text); notAnswered == nil && input != "" {
			t.Errorf("a dialog is also read as an input box: %s", input)
		}
		if key, _ := keyboard.AnswerKey(shown, requestFor(text+unshown), true); key != "" && !strings.Contains(picture, "unshown") {
			t.Errorf("%q answers a command that is not on the screen", key)
		}
		if keyboard.CheckPrompt(text) == nil && strings.HasPrefix(text, "/") {
			t.Errorf("%q passes for a plain prompt", text)
		}
	})
}

// CommandRequest is the request of an agent that shows a command as it recorded it.
func CommandRequest(command string) locks.Request { return locks.Request{ID: "r", Text: command} }
