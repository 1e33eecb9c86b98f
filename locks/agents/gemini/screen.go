package gemini

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// dialogOn gives the lines of text in the dialog that is open. A dialog takes the place of the input field, so its frame
// is the last thing on the screen. Whatever a tool or the model printed has the input field below it.
func dialogOn(screen []string) (text []string) {
	margin := -1
	for _, line := range slices.Backward(screen) {
		switch bare := strings.TrimSpace(line); {
		case bare == "":
		case margin < 0 && !strings.HasPrefix(bare, "╰─"):
			return nil
		case margin < 0:
			margin = strings.Index(line, "╰")
		case strings.Index(line, "╭") == margin:
			slices.Reverse(text)
			return text
		default:
			if words := strings.Trim(bare, "│ "); words != "" {
				text = append(text, words)
			}
		}
	}
	// The frame's top has scrolled out of a short pane.
	slices.Reverse(text)
	return text
}

// startDialogs maps the heading of each start-up dialog to what it asks of a person.
var startDialogs = []struct{ heading, question string }{
	{"Do you trust the", "trust this folder?"},
	{"? Get started", "choose how to sign in"},
	{"How would you like to authenticate", "choose how to sign in"},
	{"Enter Gemini API Key", "enter an API key"},
	{"Waiting for authentication", "finish signing in"},
	{"Select Theme", "choose a theme"},
	{"Do you want to connect", "connect to the editor?"},
}

func startDialogOn(screen []string) (question string) {
	dialog := dialogOn(screen)
	if len(dialog) == 0 {
		return ""
	}
	for _, known := range startDialogs {
		if strings.Contains(dialog[0], known.heading) {
			return known.question
		}
	}
	return ""
}

// startTime is how long Gemini may take to show its first dialog. After that, a screen without one is read once in that time.
const startTime = 30 * time.Second

// noteStartDialog is for a Gemini that has had no prompt. Its title says Ready at a dialog too.
func noteStartDialog(a *locks.Activity, root string, look agents.Look) {
	if age := look.Now.Sub(look.Owner.Started); age > startTime {
		key := fmt.Sprint("dialog", look.Owner.Identity, int(age/startTime))
		sample, sampled := look.Files.Summarise(key, filepath.Join(root, "projects.json"), func() locks.Summary {
			return locks.Summary{Activity: locks.Activity{Doing: startDialogOn(look.Screen())}}
		})
		if sampled && sample.Activity.Doing == "" {
			return
		}
	}
	if question := startDialogOn(look.Screen()); question != "" {
		a.State, a.Since, a.Doing, a.Approval, a.OpenTurn = locks.Waiting, look.Owner.Started, question, false, false
	}
}

// noteHeldRequest is for a Gemini that waits for the model. Neither its chat nor its title shows a quota dialog or a retry.
func noteHeldRequest(a *locks.Activity, screen []string) {
	dialog := strings.Join(dialogOn(screen), " ")
	switch {
	case strings.HasPrefix(dialog, "Usage limit reached"), strings.HasPrefix(dialog, "We are currently experiencing high demand"):
		a.State, a.Doing, a.Trouble = locks.Waiting, "keep trying or stop?", agents.ExplainModelError(0, dialog)
		if a.Trouble.Kind == locks.Limited && !a.Since.IsZero() {
			a.Trouble.ResetsAt = resetIn(dialog, a.Since)
		}
	case strings.Contains(dialog, "● 1."):
		a.State, a.Doing = locks.Waiting, "answer its dialog"
	default:
		if cause := retryOn(screen); cause != "" {
			a.Trouble = locks.Trouble{Kind: locks.Retrying, Cause: cause}
		}
	}
}

// spinnerLine starts in the second column. The model's text is indented further, and a tool's is in a frame.
var spinnerLine = regexp.MustCompile(`^ [\x{2800}-\x{28FF}] +(.*)`)

// retryOn reads the spinner's line, which is in the paragraph just above the rule of the input field.
func retryOn(screen []string) (cause string) {
	aboveRule := false
	for _, line := range slices.Backward(screen) {
		match := spinnerLine.FindStringSubmatch(line)
		switch {
		case !aboveRule:
			aboveRule = strings.HasPrefix(line, "───")
		case strings.TrimSpace(line) == "":
			return ""
		case match == nil:
		case strings.HasPrefix(match[1], "Rate limit reached"):
			return "it is retrying: a rate limit was reached"
		case strings.HasPrefix(match[1], "Trying to reach"), strings.HasPrefix(match[1], "This is taking a bit longer"):
			return "it is retrying: the request to the model failed"
		}
	}
	return ""
}

var resetNotice = regexp.MustCompile(`Access resets at (\d\d?:\d\d)[\s\x{202F}]([AP]M) ([A-Z]+)(?:([+-])(\d\d?)(?::(\d\d))?)?`)

// resetIn is the first time after the request at which the clock reads as the dialog says. It is zero for a zone that is unknown.
func resetIn(dialog string, asked time.Time) time.Time {
	match := resetNotice.FindStringSubmatch(dialog)
	if match == nil {
		return time.Time{}
	}
	clock, err := time.Parse("3:04PM", match[1]+match[2])
	zone := time.Local
	if ours, _ := asked.In(zone).Zone(); match[3] == "GMT" || match[3] == "UTC" {
		hours, _ := strconv.Atoi(match[4] + match[5])
		minutes, _ := strconv.Atoi(match[4] + match[6])
		zone = time.FixedZone(match[3], hours*3600+minutes*60)
	} else if match[3] != ours {
		return time.Time{}
	}
	if err != nil {
		return time.Time{}
	}
	year, month, day := asked.In(zone).Date()
	reset := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, zone)
	if reset.Before(asked.Truncate(time.Minute)) {
		return reset.AddDate(0, 0, 1)
	}
	return reset
}
