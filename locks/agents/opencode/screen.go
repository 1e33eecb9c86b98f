package opencode

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// footerLines is the most lines of text that the footer, or the buttons of a dialog, wrap into.
const footerLines = 4

// footerOf is the screen's last lines as one text. It stops at the input field, above which lies what tools and the model printed.
func footerOf(screen []string) string {
	var lines []string
	for _, line := range slices.Backward(screen) {
		if strings.Contains(line, "╹") || len(lines) == footerLines {
			break
		}
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, " ")
}

var permissionButtons = regexp.MustCompile(`┃ +Allow once +Allow always +Reject`)

// asksPermission reports the dialog that takes the place of the input field.
func asksPermission(screen []string) bool { return permissionButtons.MatchString(footerOf(screen)) }

var retryNotice = regexp.MustCompile(`\bin ((?:\d+[hms] +)+)attempt`)

// retryWaitOn is how long the footer says that the next attempt is away, or zero.
func retryWaitOn(screen []string) time.Duration {
	match := retryNotice.FindStringSubmatch(footerOf(screen))
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(strings.ReplaceAll(match[1], " ", ""))
	return wait
}
