package copilot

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
		AnswerKey: answerKey, InterruptKeys: interruptKeys, CheckInputEmpty: checkInputEmpty, CheckInputHolds: checkInputHolds,
		CheckPrompt: checkPrompt,
	},
	Outcome: readOutcome, Prompts: readPrompts,
}

var avoidTraps = dialog.Avoiding("Copilot",
	dialog.OuterBlanks, dialog.OwnCommand, dialog.Mention, dialog.LastBackslash, dialog.DroppedFile,
	dialog.Trap{Pattern: regexp.MustCompile(`^&|^[$?]$`), Effect: dialog.OwnCommand.Effect, Hint: dialog.OwnCommand.Hint},
	dialog.Trap{
		Pattern: regexp.MustCompile(`(^|\s)#[\w-]*$`),
		Effect:  "offer its list of issues for the last word", Hint: "end with another word or a full stop",
	},
	dialog.Trap{Pattern: regexp.MustCompile(`\t`), Effect: "turn each tab into spaces", Hint: "use spaces"},
)

// maxPaste is the most bytes that Copilot takes as a prompt. It saves a longer paste as a file, and names that to the model.
const maxPaste = 20 << 10

func checkPrompt(text string) error {
	if len(text) > maxPaste {
		return &agents.Obstacle{
			Reason: "Copilot would save a text of over 20 KiB as a file", Hint: "put it in a file, and send the file's name",
		}
	}
	return avoidTraps(text)
}

// options matches the end of a permission dialog, as one line, while the selection is on a Yes.
// On the last option Copilot takes keys as text, in which a person says what to do instead.
var options = regexp.MustCompile(`^(❯ 1\. Yes |1\. Yes .*❯ \d\. Yes).* esc to cancel$`)

// answerKey uses the option's number, which picks it wherever the selection is.
func answerKey(shown screen.Screen, request locks.Request, allow bool) (string, error) {
	rows := dialog.AtBottom(shown.Lines)
	first := slices.IndexFunc(rows, func(row string) bool { return strings.TrimPrefix(row, "❯ ") == "1. Yes" })
	switch {
	case first < 0:
		return "", dialog.Doubt("Copilot's pane shows no permission dialog")
	case !options.MatchString(strings.Join(rows[first:], " ")):
		return "", dialog.Doubt("the selection in Copilot's dialog is not on a Yes, so a key could be taken as text")
	case !asksAbout(rows[:first], request.Text):
		return "", dialog.NotShownWhole("Copilot")
	case allow:
		return "1", nil
	}
	return "Escape", nil
}

// asksAbout compares the rows above a dialog's options with a request's text.
func asksAbout(rows []string, text string) bool {
	box, below := dialog.FirstBox(rows)
	question := strings.Join(below, " ")
	switch {
	case strings.HasSuffix(question, "Do you want to run this command?"):
		return dialog.Spells(box, text)
	case strings.HasSuffix(question, "Do you want to allow this?"):
		paths := afterLast(text, pathLabel)
		return dialog.Spells(box, paths) || dialog.Spells(box, strings.ReplaceAll(paths, ", ", "\n"))
	case strings.HasSuffix(question, "Do you want to allow this access?"):
		return dialog.Spells(box, afterLast(text, urlLabel))
	}
	return asksToWrite(rows, text)
}

func afterLast(text, label string) string {
	if at := strings.LastIndex(text, label); at >= 0 {
		return text[at+len(label):]
	}
	return ""
}

// changedLine is a row of a dialog's diff, with its line number.
var changedLine = regexp.MustCompile(`^\d+ [+-] +(.*)`)

// asksToWrite wants the question to name the request's file, and each change in sight to be in the request's diff.
func asksToWrite(rows []string, text string) bool {
	heading, diff, _ := strings.Cut(text, "\n")
	file, isWrite := strings.CutPrefix(heading, writeLabel)
	start := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "Do you want to") })
	if !isWrite || start < 0 {
		return false
	}
	diff = strings.Join(strings.Fields(diff), " ")
	for _, row := range rows[:start] {
		if match := changedLine.FindStringSubmatch(row); match != nil && !strings.Contains(diff, strings.Join(strings.Fields(match[1]), " ")) {
			return false
		}
	}
	return slices.ContainsFunc([]string{"create", "edit", "update"}, func(verb string) bool {
		return dialog.Spells(rows[start:], "Do you want to "+verb+" "+file+"?")
	})
}

// inputBox is the part of the screen between two rules that has the cursor.
type inputBox struct {
	rows []string
	// footer is the text below the box, on one line.
	footer string
}

// findInput refuses shell mode, in which the box starts with another sign than ❯.
func findInput(shown screen.Screen) (inputBox, error) {
	if len(dialog.AtBottom(shown.Lines)) > 0 {
		return inputBox{}, dialog.Doubt("Copilot has a dialog open")
	}
	isRule := func(line string) bool { return shown.IsRule(line, "─") }
	bottom := shown.LastRow(len(shown.Lines), isRule)
	top := shown.LastRow(bottom, isRule)
	if top < 0 || shown.CursorY <= top || shown.CursorY >= bottom || !strings.HasPrefix(shown.Lines[top+1], "❯") {
		return inputBox{}, dialog.Doubt("Copilot's input box is in shell mode or out of sight")
	}
	box := inputBox{
		rows:   slices.Clone(shown.Lines[top+1 : bottom]),
		footer: strings.Join(strings.Fields(strings.Join(shown.Lines[bottom+1:], " ")), " "),
	}
	box.rows[0] = strings.TrimPrefix(box.rows[0], "❯")
	// Copilot ignores Enter meanwhile.
	if strings.Contains(box.footer, "Cancelling") {
		return inputBox{}, &agents.Obstacle{Reason: "Copilot is still cancelling its turn", Hint: "try again in a moment"}
	}
	return box, nil
}

// findEmptyInput looks at the cursor too, since a draft may be all blanks.
func findEmptyInput(shown screen.Screen) (inputBox, error) {
	box, err := findInput(shown)
	if err == nil && (!slices.Equal(box.rows, []string{""}) || shown.CursorX != 2) {
		err = dialog.Doubt("Copilot's input box holds a draft")
	}
	return box, err
}

func checkInputEmpty(shown screen.Screen) error {
	_, err := findEmptyInput(shown)
	return err
}

var pasteLabel = regexp.MustCompile(`^\[Paste #\d+ - [^\]]+\]$`)

func checkInputHolds(shown screen.Screen, text string) error {
	box, err := findInput(shown)
	if err != nil {
		return err
	}
	return dialog.CheckHolds("Copilot", box.rows, text, pasteLabel)
}

var turnUnderWay = regexp.MustCompile(`\besc (interrupt|edit prompt|to interrupt|cancel)`)

// interruptKeys uses Ctrl+C, since Escape counts only twice in quick succession, and may put the prompt back as a draft.
// Ctrl+C would clear a draft.
func interruptKeys(shown screen.Screen) ([]string, error) {
	box, err := findEmptyInput(shown)
	if err != nil {
		return nil, err
	}
	if !turnUnderWay.MatchString(box.footer) {
		return nil, dialog.Doubt("Copilot's pane shows no turn under way")
	}
	return []string{"C-c"}, nil
}
