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
		AnswerKey: answerKey, InterruptKeys: interruptKeys, CheckInputEmpty: checkInputEmpty,
		CheckPrompt: dialog.Avoiding("Gemini",
			dialog.OuterBlanks, dialog.OwnCommand, dialog.LastBackslash, dialog.DroppedFile,
			// Gemini looks for a file after an @ in the middle of a word too.
			dialog.Trap{Pattern: regexp.MustCompile(`@`), Effect: dialog.Mention.Effect, Hint: dialog.Mention.Hint},
			dialog.Trap{Pattern: regexp.MustCompile(`^\?$`), Effect: dialog.OwnCommand.Effect, Hint: dialog.OwnCommand.Hint},
		),
	},
	Outcome: readOutcome, Prompts: readPrompts,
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

// emptyInput is the input field with its placeholder. The sign is * where all calls are allowed. Shell mode and vim mode
// have other placeholders.
var emptyInput = regexp.MustCompile(`^ [>*]   Type your message( or( @path/to/file)?)?$`)

// lastRule is the row of the rule above the input field, or -1.
func lastRule(lines []string) int {
	for row, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "───") {
			return row
		}
	}
	return -1
}

func checkInputEmpty(shown screen.Screen) error {
	switch rule := lastRule(shown.Lines); {
	case len(dialogOn(shown.Lines)) > 0:
		return dialog.Doubt("Gemini has a dialog open")
	case rule < 0 || !slices.ContainsFunc(shown.Lines[rule:], emptyInput.MatchString):
		return dialog.Doubt("Gemini's input box holds a draft, is in shell or vim mode, or is out of sight")
	}
	return nil
}

// interruptKeys wants the spinner, in the paragraph above the rule. Over a draft, Escape may only close a list of completions.
func interruptKeys(shown screen.Screen) ([]string, error) {
	if err := checkInputEmpty(shown); err != nil {
		return nil, err
	}
	for _, line := range slices.Backward(shown.Lines[:lastRule(shown.Lines)]) {
		if line == "" {
			break
		}
		if spinnerLine.MatchString(line) {
			return []string{"Escape"}, nil
		}
	}
	return nil, dialog.Doubt("Gemini's pane shows no turn under way")
}
