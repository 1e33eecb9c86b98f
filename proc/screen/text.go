package screen

import (
	"strings"
	"unicode"
)

// Steady has the rows that an earlier screen showed too, each in its place. A row that changed, as a spinner does, is empty.
func (s Screen) Steady(earlier Screen) []string {
	rows := make([]string, len(s.Lines))
	for i, line := range s.Lines {
		if i < len(earlier.Lines) && earlier.Lines[i] == line {
			rows[i] = line
		}
	}
	return rows
}

// LastRow is the number of the lowest row above a row that matches, or -1.
func (s Screen) LastRow(above int, matches func(line string) bool) int {
	for i := min(above, len(s.Lines)) - 1; i >= 0; i-- {
		if matches(s.Lines[i]) {
			return i
		}
	}
	return -1
}

// Bottom is the number of the lowest row that has any text, or -1.
func (s Screen) Bottom() int {
	return s.LastRow(len(s.Lines), func(line string) bool { return strings.TrimSpace(line) != "" })
}

// IsRule reports a row that is one character from edge to edge. An agent indents what tools print, so no output can draw one.
func (s Screen) IsRule(line, character string) bool {
	return s.Width > 0 && line == strings.Repeat(character, s.Width)
}

// Spells reports that some rows are a text and nothing else, however it was wrapped.
// Blanks count inside a row, since `rm -r a b` is not `rm -r ab`. At the edge of a row they cannot be seen.
func Spells(rows []string, text string) bool {
	for _, row := range rows {
		var found bool
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		for i, word := range strings.Fields(row) {
			rest := strings.TrimLeft(text, " \t\u00a0")
			if i > 0 && rest == text {
				return false
			}
			if text, found = strings.CutPrefix(rest, word); !found {
				return false
			}
		}
	}
	return strings.TrimSpace(text) == ""
}
