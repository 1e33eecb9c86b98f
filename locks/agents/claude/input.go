package claude

import (
	"regexp"
	"slices"
	"strings"

	"agentwall/locks/agents"
	"agentwall/proc/screen"
)

var control = agents.Control{
	Keyboard: &agents.Keyboard{
		AnswerKey: answerKey, InterruptKeys: interruptKeys,
		CheckInputEmpty: checkInputEmpty, CheckInputHolds: checkInputHolds, CheckPrompt: checkPrompt,
	},
	Outcome: outcome, Prompts: promptsSince,
}

const promptSign = "❯"

// inputBox is the rows between the last two solid lines, without the prompt sign. First is the number of the first.
type inputBox struct {
	first int
	rows  []string
}

func findInputBox(shown screen.Screen) (inputBox, error) {
	// The upper line can have the session's name in it. A name with an @ is that of a subagent, which would get the text.
	isEdge := func(line string) bool {
		return strings.HasPrefix(line, solidLine) && strings.HasSuffix(line, solidLine)
	}
	lower := shown.LastRow(len(shown.Lines), isEdge)
	upper := shown.LastRow(lower, isEdge)
	if upper < 0 || strings.Contains(shown.Lines[upper], "@") || !strings.HasPrefix(shown.Lines[upper+1], promptSign) ||
		shown.CursorY <= upper || shown.CursorY >= lower {
		return inputBox{}, &agents.Obstacle{Reason: "its screen does not show the input box with the cursor in it"}
	}
	box := inputBox{first: upper + 1, rows: slices.Clone(shown.Lines[upper+1 : lower])}
	box.rows[0] = strings.TrimPrefix(box.rows[0], promptSign)
	return box, nil
}

// placeholder matches a styled first row whose text is faint, but for the cursor on its first letter: an example or a suggestion.
var placeholder = regexp.MustCompile(promptSign + `\x{a0}(\x1b\[[0-9;]*m)*(\x1b\[7m[^\x1b](\x1b\[[0-9;]*m)*)?` +
	`\x1b\[(0;)?2m(\x1b\[[34]9m)*[^\x1b]+(\x1b\[[0-9;]*m| )*$`)

func checkInputEmpty(shown screen.Screen) error {
	box, err := findInputBox(shown)
	if err != nil {
		return err
	}
	isBlank := squeezed(box.rows...) == "" || placeholder.MatchString(shown.Styled[box.first])
	if !isBlank || len(box.rows) > 1 || shown.CursorX != 2 {
		return &agents.Obstacle{Reason: "its input box holds a draft"}
	}
	return nil
}

// foldedPaste is how the input box shows a long text.
var foldedPaste = regexp.MustCompile(`^\[Pastedtext#\d+(\+\d+lines?)?\]$`)

func checkInputHolds(shown screen.Screen, text string) error {
	box, err := findInputBox(shown)
	if err == nil && !screen.Spells(box.rows, text) && !foldedPaste.MatchString(squeezed(box.rows...)) {
		return &agents.Obstacle{Reason: "its input box does not show just that text"}
	}
	return err
}

func checkPrompt(text string) error {
	words := strings.Fields(text)
	if len(words) == 0 {
		return &agents.Obstacle{Reason: "Claude Code takes no empty prompt", Hint: "give some text"}
	}
	switch first, last := words[0], words[len(words)-1]; {
	case strings.ContainsAny(first[:1], "/!#&"):
		return &agents.Obstacle{Reason: "Claude Code takes a text that starts with " + first[:1] + " for a command", Hint: "start with a word"}
	case len(words) == 1 && slices.Contains([]string{"?", "exit", "quit", ":q", ":q!", ":wq", ":wq!"}, first):
		return &agents.Obstacle{Reason: "Claude Code takes " + first + " for a command", Hint: "write a whole sentence"}
	case strings.HasSuffix(last, `\`), strings.HasPrefix(last, "@"):
		return &agents.Obstacle{Reason: `after a last \ or @name, Enter would not send the text`, Hint: "end with another word"}
	case strings.Contains(text, "\t"):
		return &agents.Obstacle{Reason: "Claude Code would turn the text's tabs into spaces", Hint: "use spaces"}
	}
	return nil
}

// spinner is the row above the input box while a turn runs, such as "✶ Thinking…".
var spinner = regexp.MustCompile(`^[·✢✳✶✻✽*] \S.*…`)

func interruptKeys(shown screen.Screen) ([]string, error) {
	box, err := findInputBox(shown)
	if err != nil {
		return nil, err
	}
	offered := strings.Contains(strings.Join(shown.Lines[box.first+len(box.rows):], " "), "esc to interrupt")
	if !offered && shown.LastRow(box.first, spinner.MatchString) < 0 {
		return nil, &agents.Obstacle{Reason: "its screen shows no turn under way"}
	}
	return []string{"Escape"}, nil
}
