package codex

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc/screen"
)

// The parts of the dialog that asks about a command. A sub-agent's dialog has a longer footer.
const (
	commandQuestion = "Would you like to run"
	commandMark     = "  $ "
	dialogFooter    = "Press enter to confirm or esc to cancel"
	refuseOption    = "No, and tell Codex what to do differently (esc)"
)

var (
	// allowOption is matched with its key, which a user can rebind. Dialogs differ in their numbers, so no digit is ever pressed.
	allowOption = regexp.MustCompile(`^[› ] 1\. Yes, proceed \(y\)$`)
	// turnStatus is the line above the input box during a turn.
	turnStatus = regexp.MustCompile(`^\S.* \(.*esc to interrupt\)`)
	// placeholder is the hint of an empty input box, which is dim where typed text is not.
	placeholder = regexp.MustCompile(`^(\x1b\[[\d;]*m)*›(\x1b\[[\d;]*m)* (\x1b\[[\d;]*m)*\x1b\[(0;)?2m[^\x1b]+(\x1b\[[\d;]*m)*\s*$`)
	// opensPicker is a last word at which the input box offers files or skills, so that Enter would choose one.
	opensPicker = regexp.MustCompile(`(^|\s)(@\S*|\$[\w:-]*)$`)
	// imagePath is a paste that the input box turns into an attachment.
	imagePath = regexp.MustCompile(`(?i)^(\S+|["'].*)\.(png|jpe?g|gif|webp)["']?$`)
)

// fewestScrolledRows is how tall an input box must be before it is believed to have scrolled.
const fewestScrolledRows = 3

var errNoInputBox = &agents.Obstacle{Reason: "its screen shows a dialog or a menu in place of the input box", Hint: useTerminal}

// answerKey is for a Codex with no daemon. It answers only the dialog of one command, and only if all of that command is shown.
func answerKey(shown screen.Screen, request locks.Request, allow bool) (string, error) {
	command, found := commandAsked(shown.Lines)
	if !found {
		return "", &agents.Obstacle{
			Reason: "its screen does not show the dialog for one of its own commands, and with no daemon only that can be answered",
			Hint:   useTerminal,
		}
	}
	if !isCommandOf(request, command) {
		return "", &agents.Obstacle{Reason: "its screen shows another command than the request, or only a part of it", Hint: useTerminal}
	}
	if allow {
		return "y", nil
	}
	return "Escape", nil
}

// commandAsked reads the dialog at the foot of a screen. The model writes the reason and the command, so either
// may imitate a part of the dialog: a second question is doubt, and the command starts at the first mark.
func commandAsked(lines []string) (command []string, found bool) {
	isQuestion := func(line string) bool { return strings.HasPrefix(line, "  "+commandQuestion) }
	top := slices.IndexFunc(lines, isQuestion)
	if top < 0 || slices.ContainsFunc(lines[top+1:], isQuestion) {
		return nil, false
	}
	dialog := lines[top:]
	first := slices.IndexFunc(dialog, func(line string) bool { return strings.HasPrefix(line, commandMark) })
	options := slices.IndexFunc(dialog, allowOption.MatchString)
	if first < 0 || options < first || slices.ContainsFunc(dialog[options+1:], allowOption.MatchString) {
		return nil, false
	}
	found = strings.HasSuffix(squeeze(strings.Join(dialog[options:], "")), squeeze(refuseOption+dialogFooter))
	return withoutMark(dialog[first:options], commandMark), found
}

func withoutMark(rows []string, mark string) []string {
	return strings.Split(strings.TrimPrefix(strings.Join(rows, "\n"), mark), "\n")
}

// isCommandOf compares a command on the screen with a request, whose last lines may be notes that the dialog lacks.
func isCommandOf(request locks.Request, command []string) bool {
	text := request.Text
	for range mostNotes {
		note := strings.LastIndex(text, noteMark)
		if screen.Spells(command, text) || note < 0 || strings.Contains(text[note+1:], "\n") {
			break
		}
		text = text[:note]
	}
	return screen.Spells(command, text)
}

// interruptKeys wants an empty input box, since Esc would close a picker that typed text has opened.
func interruptKeys(shown screen.Screen) ([]string, error) {
	if !slices.ContainsFunc(shown.Lines, turnStatus.MatchString) {
		return nil, &agents.Obstacle{Reason: "its screen does not offer Esc to interrupt a turn", Hint: useTerminal}
	}
	if err := checkInputEmpty(shown); err != nil {
		return nil, err
	}
	return []string{"Escape"}, nil
}

// checkInputEmpty relies on the real cursor, which Codex keeps in the input box and hides in a dialog.
func checkInputEmpty(shown screen.Screen) error {
	row := shown.CursorY
	if shown.CursorHidden || row < 0 || row >= min(len(shown.Lines), len(shown.Styled)) {
		return errNoInputBox
	}
	if shown.CursorX != len([]rune(promptMark)) || !placeholder.MatchString(shown.Styled[row]) {
		return &agents.Obstacle{Reason: "its input box is not empty", Hint: "send or clear the draft in its terminal first"}
	}
	return nil
}

// checkInputHolds reads from the input box's mark down to the cursor, which stands at the end of a paste.
func checkInputHolds(shown screen.Screen, text string) error {
	top := shown.LastRow(shown.CursorY+1, func(line string) bool { return strings.HasPrefix(line, promptMark) })
	if shown.CursorHidden || top < 0 || shown.CursorY >= len(shown.Lines) {
		return errNoInputBox
	}
	rows := withoutMark(shown.Lines[top:shown.CursorY+1], promptMark)
	// Codex folds a long paste into one line, and of a paste with many lines it shows the last.
	folded := screen.Spells(rows, fmt.Sprintf("[Pasted Content %d chars]", utf8.RuneCountInString(text)))
	scrolled := len(rows) >= fewestScrolledRows && strings.HasSuffix(squeeze(text), squeeze(strings.Join(rows, "")))
	if checkInputEmpty(shown) == nil || !folded && !scrolled && !screen.Spells(rows, text) {
		return &agents.Obstacle{Reason: "its input box does not hold just that text", Hint: useTerminal}
	}
	return nil
}

func checkPrompt(text string) error {
	var reason string
	switch trimmed := strings.TrimSpace(text); {
	case strings.HasPrefix(trimmed, "/"), strings.HasPrefix(trimmed, "!"):
		reason = "Codex would run text that starts with / or ! as a command"
	case trimmed != text:
		reason = "Codex would drop the white space around the text"
	case opensPicker.MatchString(text):
		reason = "Codex would complete a last word that starts with @ or $"
	case imagePath.MatchString(text):
		reason = "Codex would attach the image in place of its name"
	default:
		return nil
	}
	return &agents.Obstacle{Reason: reason, Hint: "reword it, or type it in its terminal"}
}
