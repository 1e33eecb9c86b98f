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
		AnswerKey: answerKey, InterruptKeys: interruptKeys, CheckInputEmpty: checkInputEmpty, CheckInputHolds: checkInputHolds,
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

// findInput gives the rows of text in the input box. The box has a bar at its left: beside a blank row, the text, another
// blank row and the names of the agent and the model. A dialog that lies over the box has the cursor, or hides it.
func findInput(shown screen.Screen) ([]string, error) {
	if asksPermission(shown.Lines) {
		return nil, dialog.Doubt("OpenCode has a dialog open")
	}
	cut := screen.Screen{Lines: withoutSidebar(shown.Lines)}
	edge := cut.LastRow(len(cut.Lines), func(line string) bool { return strings.HasPrefix(line, "╹") })
	above := cut.LastRow(edge, func(line string) bool { return !strings.HasPrefix(line, "┃") })
	first, last := above+2, edge-3
	if shown.CursorHidden || shown.CursorY < first || shown.CursorY > last || cut.Lines[first-1] != "┃" || cut.Lines[last+1] != "┃" {
		return nil, dialog.Doubt("OpenCode's input box lies under a dialog, or is out of sight")
	}
	if cut.Lines[edge-1] == "┃  Shell" || strings.Contains(footerOf(shown.Lines), "shell mode") {
		return nil, dialog.Doubt("OpenCode's input box is in shell mode")
	}
	var rows []string
	for _, line := range cut.Lines[first : last+1] {
		rows = append(rows, strings.TrimPrefix(line, "┃"))
	}
	return rows, nil
}

// placeholder is in the empty input box of the opening screen.
var placeholder = regexp.MustCompile(`^  Ask anything(…|\.\.\.) "`)

// checkInputEmpty looks at the cursor too, since a draft may be all blanks.
func checkInputEmpty(shown screen.Screen) error {
	rows, err := findInput(shown)
	if err != nil {
		return err
	}
	atStart := shown.CursorX == strings.Index(shown.Lines[shown.CursorY], "┃")+3
	if !atStart || !slices.Equal(rows, []string{""}) && !placeholder.MatchString(rows[0]) {
		return dialog.Doubt("OpenCode's input box holds a draft")
	}
	return nil
}

var pasteLabel = regexp.MustCompile(`^\[Pasted ~\d+ lines?\]$`)

func checkInputHolds(shown screen.Screen, text string) error {
	rows, err := findInput(shown)
	if err != nil {
		return err
	}
	return dialog.CheckHolds("OpenCode", rows, text, pasteLabel)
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
