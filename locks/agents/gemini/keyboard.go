package gemini

import (
	"regexp"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/dialog"
	"agentwall/proc/screen"
)

var control = agents.Control{
	Keyboard: &agents.Keyboard{
		AnswerKey: answerKey, InterruptKeys: interruptKeys, CheckInputEmpty: checkInputEmpty, CheckPrompt: refusePrompt,
	},
	Outcome: readOutcome, RecordsAllowedLate: true,
}

// refusePrompt refuses every text. Nothing on Gemini's screen tells when Enter would send a paste, and not extend it.
func refusePrompt(string) error {
	return dialog.Doubt("Gemini may take the Enter after a paste as a line break, and leave the text as a draft")
}

// commandAsked gives the rows of the command in the dialog that asks to run one, or nil.
func commandAsked(lines []string) []string {
	command, below := dialog.FirstBox(dialog.AtBottom(lines))
	asks := slices.ContainsFunc(below, func(row string) bool { return strings.HasPrefix(row, "Allow execution of") })
	offers := slices.ContainsFunc(below, func(row string) bool { return strings.TrimPrefix(row, "● ") == "1. Allow once" })
	if !asks || !offers {
		return nil
	}
	return command
}

// answerKey uses the option's number, which picks it wherever the selection is.
func answerKey(shown screen.Screen, request locks.Request, allow bool) (string, error) {
	switch command := commandAsked(shown.Lines); {
	case command == nil:
		return "", dialog.Doubt("Gemini's pane shows no whole dialog that asks to run a command")
	case !dialog.Spells(command, request.Text):
		return "", dialog.NotShownWhole("Gemini")
	case allow:
		return "1", nil
	}
	return "Escape", nil
}

// inputStart begins the input field. The sign is * where all calls are allowed, and shell mode has another.
var inputStart = regexp.MustCompile(`^ [>*]( |$)`)

// lastRule is the row of the rule above the input field, or -1.
func lastRule(shown screen.Screen) int {
	return shown.LastRow(len(shown.Lines), func(line string) bool { return shown.IsRule(line, "─") })
}

// findInput gives the rows of the input field, without its sign.
func findInput(shown screen.Screen) ([]string, error) {
	if len(dialogOn(shown.Lines)) > 0 {
		return nil, dialog.Doubt("Gemini has a dialog open")
	}
	rule := lastRule(shown)
	below := shown.Lines[rule+1:]
	first := slices.IndexFunc(below, inputStart.MatchString)
	if rule < 0 || first < 0 {
		return nil, dialog.Doubt("Gemini's input box is in shell mode or out of sight")
	}
	rows := []string{inputStart.ReplaceAllString(below[first], "")}
	for _, line := range below[first+1:] {
		if line != "" && !strings.HasPrefix(line, "   ") {
			break
		}
		rows = append(rows, line)
	}
	return rows, nil
}

// checkInputEmpty wants the placeholder, which even a blank replaces. Vim mode has another.
func checkInputEmpty(shown screen.Screen) error {
	rows, err := findInput(shown)
	if err == nil && (!strings.HasPrefix(rows[0], "  Type") || !dialog.Spells(rows, "Type your message or @path/to/file")) {
		return dialog.Doubt("Gemini's input box holds a draft, or is in vim mode")
	}
	return err
}

// interruptKeys wants the spinner, in the paragraph above the rule. Over a draft, Escape may only close a list of completions.
func interruptKeys(shown screen.Screen) ([]string, error) {
	if err := checkInputEmpty(shown); err != nil {
		return nil, err
	}
	for _, line := range slices.Backward(shown.Lines[:lastRule(shown)]) {
		if line == "" {
			break
		}
		if spinnerLine.MatchString(line) {
			return []string{"Escape"}, nil
		}
	}
	return nil, dialog.Doubt("Gemini's pane shows no turn under way")
}
