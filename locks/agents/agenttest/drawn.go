package agenttest

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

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
