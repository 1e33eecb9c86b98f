package ui

import (
	"slices"
	"strings"
)

// helpLines are the keys, the columns and the glossary.
func helpLines(readOnly bool, cells int) []string {
	lines := []string{rule(bold.Render("Keys")+faint.Render(", and below them the columns and terms"), cells)}
	lines = append(lines, keyLines(readOnly, cells)...)
	lines = append(lines, rule(bold.Render("Columns")+faint.Render(", as the width allows"), cells))
	var titles []string
	for _, c := range slices.Concat(columns, []column{noteColumn}, recentColumns, []column{recentNoteColumn}) {
		if !slices.Contains(titles, c.title) {
			titles, lines = append(titles, c.title), append(lines, definition(" ", c.title, c.meaning, cells)...)
		}
	}
	for _, section := range glossary {
		lines = append(lines, rule(bold.Render(section.title), cells))
		for _, t := range section.terms {
			lines = append(lines, definition(t.sign(), t.word, t.meaning, cells)...)
		}
	}
	return lines
}

// keyLines set the keys in as many columns as fit. A long meaning is wrapped, and never cut.
func keyLines(readOnly bool, cells int) []string {
	const leastWidth, mostAcross, keyWidth = 40, 4, 7
	across := max(1, min(cells/leastWidth, mostAcross))
	var single []string
	for _, b := range bindings() {
		if !b.acts || !readOnly {
			single = append(single, hang(" "+bold.Render(fit(b.shown, keyWidth)), b.help, cells/across)...)
		}
	}
	lines := make([]string, (len(single)+across-1)/across)
	for i, text := range single {
		lines[i%len(lines)] += fit(text, cells/across)
	}
	return lines
}

func definition(sign, word, meaning string, cells int) []string {
	const wordWidth = len("inconclusive ")
	return hang(" "+sign+" "+bold.Render(word)+strings.Repeat(" ", max(1, wordWidth-width(word))), meaning, cells)
}
