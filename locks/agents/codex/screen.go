package codex

import (
	"regexp"
	"slices"
	"strings"

	"agentwall/locks/agents"
)

const (
	// asksTitle is in a terminal's title while it waits for an answer.
	asksTitle = "Action Required"
	// titleSeparator stands between the parts of a title: a status, the thread's name and the project.
	titleSeparator = " | "
	// promptMark starts each prompt on the screen, the input box, and the chosen line of a menu.
	promptMark = "› "
	// header is above a thread's first prompt.
	header = ">_ OpenAI Codex"
	// comparedText is how much of a text is looked for on a screen, which may show only the start of it.
	comparedText = 200
)

var chosenOption = regexp.MustCompile(`^\s*[›>] \d\. `)

// startDialogs has words from each dialog that comes before the first prompt, and what to say of it.
var startDialogs = []struct{ words, question string }{
	{"Trust this folder?", "asks whether to trust this folder"},
	{"Do you trust the contents of this directory?", "asks whether to trust this folder"},
	{"Sign in with ChatGPT", "asks you to sign in"},
	{"Update available", "asks whether to update"},
	{"Use session directory", "asks in which folder to go on"},
	{"Welcome to Codex", "asks you to sign in"},
}

// startDialog needs a menu with no thread behind it. A title in several parts shows that a thread is open.
func startDialog(t agents.Terminal) string {
	if strings.Contains(t.Title(), titleSeparator) {
		return ""
	}
	screen := t.Screen()
	if shows(screen, header) || !slices.ContainsFunc(screen, chosenOption.MatchString) {
		return ""
	}
	for _, dialog := range startDialogs {
		if shows(screen, dialog.words) {
			return dialog.question
		}
	}
	return ""
}

// squeeze drops white space, so that texts compare alike wherever their lines were broken.
func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

func shows(screen []string, text string) bool {
	text = squeeze(text)
	return text != "" && strings.Contains(squeeze(strings.Join(screen, "")), text[:min(len(text), comparedText)])
}

// promptsOn lists the first lines of the prompts that a screen shows, oldest first.
func promptsOn(screen []string) (prompts []string) {
	for _, line := range screen {
		if text, marked := strings.CutPrefix(line, promptMark); marked {
			prompts = append(prompts, text)
		}
	}
	// The last mark is that of the input box, or of the menu that has taken its place.
	return prompts[:max(0, len(prompts)-1)]
}

// isBlank reports the screen of a thread that has had no prompt: the header, and then only the input box.
func isBlank(screen []string) bool {
	for i, line := range slices.Backward(screen) {
		if strings.Contains(line, header) {
			return len(promptsOn(screen[i:])) == 0
		}
	}
	return false
}

// titleHas reports that a part of a title is this text, or the start of it where Codex has cut it short.
func titleHas(title, text string) bool {
	if text == "" {
		return false
	}
	// A working thread's title starts with a spinner, which is drawn in Braille.
	title = strings.TrimLeftFunc(title, func(r rune) bool { return r == ' ' || r >= '⠀' && r <= '⣿' })
	return slices.ContainsFunc(strings.Split(title, titleSeparator), func(part string) bool {
		start := strings.TrimSuffix(strings.TrimSuffix(part, "..."), "…")
		return part == text || start != part && start != "" && strings.HasPrefix(text, start)
	})
}
