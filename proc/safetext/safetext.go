// Package safetext makes untrusted text fit to show: free of control sequences, with its secrets masked, and short.
package safetext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"agentwall/proc/redact"
)

const (
	maxSummary = 300
	// mostRead is how many bytes of a text are searched for secrets. No more than that is ever shown.
	mostRead = 64 * maxSummary
)

var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|\x{9d})[^\x07\x1b\x{9c}]*(?:\x07|\x1b\\|\x{9c})?|\x1b[ -/]*[0-~]`)
})

// Clean makes untrusted text safe for a terminal: one line, with no escape
// sequence, control character or change of writing direction.
func Clean(text string) string {
	if !strings.ContainsFunc(text, unsafeRune) {
		return text
	}
	text = escapeSequence().ReplaceAllString(strings.ToValidUTF8(text, "?"), "")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029':
			return ' '
		case unsafeRune(r):
			return -1
		}
		return r
	}, text)
}

// HasControls reports that Clean would take more out of a text than its line breaks and tabs.
func HasControls(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && r != utf8.RuneError && unsafeRune(r) })
}

func unsafeRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Summary is a title, prompt or command made fit to show and to store: one short line, with its secrets masked.
func Summary(text string) string {
	text, cut := readablePart(text)
	// The lines show where a value ends, so masking comes before they are joined.
	masked := Lines(text)
	if text = strings.Join(strings.Fields(masked), " "); text != masked {
		text = redact.Text(text)
	}
	if runes := []rune(text); len(runes) > maxSummary {
		text, cut = string(runes[:maxSummary]), true
	}
	if cut {
		text += "…"
	}
	return text
}

// Passage is a long text made fit to show, with its line breaks and indents. One that is too long to mask ends in an ellipsis.
func Passage(text string) string {
	text, cut := readablePart(text)
	text = strings.TrimSpace(Lines(strings.ReplaceAll(text, "\t", "    ")))
	if cut {
		text += "…"
	}
	return text
}

// readablePart is the start of a text that is searched for secrets.
func readablePart(text string) (part string, cut bool) {
	if len(text) <= mostRead {
		return text, false
	}
	// The word that the cut falls in goes too, since half a secret may look like none.
	return strings.TrimRightFunc(strings.ToValidUTF8(text[:mostRead], ""), func(r rune) bool { return '!' <= r && r <= '~' }), true
}

// SummaryOfEnd is the Summary of the last bytes of a program's output. It masks before it cuts, since a cut could part a
// secret from the name that gives it away.
func SummaryOfEnd(output string, length int) string {
	masked := Lines(output[max(0, len(output)-mostRead):])
	return Summary(strings.ToValidUTF8(masked[max(0, len(masked)-length):], ""))
}

// Lines is a whole text made fit to show: each line is cleaned, and the secrets are masked. The line breaks stay.
func Lines(text string) string { return redact.Text(CleanLines(text)) }

// CleanLines is Clean for a text whose line breaks stay.
func CleanLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}
