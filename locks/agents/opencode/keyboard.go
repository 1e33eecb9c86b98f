package opencode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/dialog"
	"agentwall/proc/screen"
)

var control = agents.Control{
	Keyboard: &agents.Keyboard{
		AnswerKey: answerKey, InterruptKeys: interruptKeys, CheckInputEmpty: checkInputEmpty,
		CheckPrompt: dialog.Avoiding("OpenCode", dialog.OuterBlanks, dialog.OwnCommand, dialog.Mention, dialog.DroppedFile),
	},
	Outcome: readOutcome, Prompts: readPrompts,
}

// sidebarFoot is the last text of the sidebar, which a wide pane has to the right of everything else.
var sidebarFoot = regexp.MustCompile(`• OpenCode \S+$`)

// withoutSidebar cuts each line where the sidebar begins, and trims it.
func withoutSidebar(lines []string) (cut []string) {
	width := 0
	for _, line := range lines[max(0, len(lines)-footerLines):] {
		if at := sidebarFoot.FindStringIndex(line); at != nil {
			width = ansi.StringWidth(line[:at[0]])
		}
	}
	for _, line := range lines {
		if width > 0 {
			line = ansi.Truncate(line, width, "")
		}
		cut = append(cut, strings.TrimSpace(line))
	}
	return cut
}

// commandAsked reads the dialog that asks to run a command: the command's rows, and the screen's row with the buttons.
// The dialog is the block with a bar at its left that ends the screen.
func commandAsked(lines []string) (command []string, buttons int) {
	if !asksPermission(lines) {
		return nil, 0
	}
	var rows []string
	for row, line := range slices.Backward(withoutSidebar(lines)) {
		text, barred := strings.CutPrefix(line, "┃")
		switch {
		case buttons == 0:
			if permissionButtons.MatchString(line) {
				buttons = row
			}
			continue
		case barred && text != "":
			rows = append(rows, strings.TrimSpace(text))
		}
		if !barred {
			break
		}
	}
	slices.Reverse(rows)
	if len(rows) < 3 || rows[0] != "△ Permission required" || rows[1] != "# Shell command" {
		return nil, 0
	}
	return rows[2:], buttons
}

var setsBackground = regexp.MustCompile(`\x1b\[(48[;:][\d;:]+|4[0-79]|10[0-7])m`)

// onceIsSelected reports that the first button alone has another background. Nothing else shows the selection.
func onceIsSelected(styled string) bool {
	backgroundOf := func(button string) string {
		before, _, _ := strings.Cut(styled, button)
		if found := setsBackground.FindAllString(before, -1); len(found) > 0 {
			return found[len(found)-1]
		}
		return ""
	}
	return backgroundOf("Allow once") != backgroundOf("Reject") && backgroundOf("Allow always") == backgroundOf("Reject")
}

// answerKey has only Enter to allow with, and that takes whichever button is selected.
func answerKey(shown screen.Screen, request locks.Request, allow bool) (string, error) {
	switch command, buttons := commandAsked(shown.Lines); {
	case command == nil:
		return "", dialog.Doubt("OpenCode's pane shows no dialog that asks to run a command")
	case !dialog.Spells(command, "$ "+request.Text):
		return "", dialog.NotShownWhole("OpenCode")
	case !allow:
		return "Escape", nil
	case buttons >= len(shown.Styled) || !onceIsSelected(shown.Styled[buttons]):
		return "", dialog.Doubt(`OpenCode's dialog does not show "Allow once" as selected`)
	}
	return "Enter", nil
}

// placeholder is in the empty input box of the opening screen.
var placeholder = regexp.MustCompile(`^┃  Ask anything(…|\.\.\.)`)

// checkInputEmpty wants the cursor at the start of a box that has one row for text, the row with the agent and the model,
// and then its bottom edge. A dialog that lies over the box has the cursor, or hides it.
func checkInputEmpty(shown screen.Screen) error {
	lines, row := withoutSidebar(shown.Lines), shown.CursorY
	if asksPermission(shown.Lines) {
		return dialog.Doubt("OpenCode has a dialog open")
	}
	if shown.CursorHidden || row < 2 || row+3 >= len(lines) || !strings.HasPrefix(lines[row+3], "╹") ||
		strings.HasPrefix(lines[row-2], "┃") || lines[row-1] != "┃" || lines[row+1] != "┃" ||
		lines[row] != "┃" && !placeholder.MatchString(lines[row]) || shown.CursorX != strings.Index(shown.Lines[row], "┃")+3 {
		return dialog.Doubt("OpenCode's input box holds a draft, lies under a dialog or is out of sight")
	}
	if lines[row+2] == "┃  Shell" || strings.Contains(footerOf(shown.Lines), "shell mode") {
		return dialog.Doubt("OpenCode's input box is in shell mode")
	}
	return nil
}

// interruptKeys has as many Escapes as the footer asks for. The first only arms the second.
func interruptKeys(shown screen.Screen) ([]string, error) {
	if err := checkInputEmpty(shown); err != nil {
		return nil, err
	}
	switch footer := footerOf(shown.Lines); {
	case strings.Contains(footer, "esc again to interrupt"):
		return []string{"Escape"}, nil
	case strings.Contains(footer, "esc interrupt"):
		return []string{"Escape", "Escape"}, nil
	}
	return nil, dialog.Doubt("OpenCode's pane shows no turn under way")
}
