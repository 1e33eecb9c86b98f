package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
	"agentwall/proc/units"
)

// toggleChanges shows what has changed in the selected row's checkout. Nothing else makes the dashboard run git.
func (d *dashboard) toggleChanges() tea.Cmd {
	row, hasRow := d.list.selected()
	if d.pager.page == changesPage || !hasRow {
		d.showPage(listPage)
		return d.fetch()
	}
	backend, sharers := d.backend, checkoutSharers(row, d.snapshot)
	return d.openReport(changesPage, &report{title: "Changes of " + row.Name, about: row, read: func() (layout, error) {
		changes, err := backend.Changes(row)
		return func(cells int) []string { return changeLines(changes, sharers, cells) }, err
	}})
}

func offerChanges(s situation) string {
	return textIf(s.row.Checkout != "" && !s.row.Lock && !s.row.Has(model.Unreachable), "changes")
}

// changeLines has the files and then the diff. Sharers are the other agents in the checkout.
func changeLines(changes model.Changes, sharers []string, cells int) []string {
	lines := hang(label("in"), changes.Checkout, cells)
	if changes.Commit != "" {
		lines = append(lines, hang(label("since"), changes.Commit, cells)...)
	}
	if len(sharers) > 0 {
		lines = append(lines, hang(label("warning"), "some may be the work of "+strings.Join(sharers, ", "), cells)...)
	}
	for _, omission := range changes.Omissions {
		lines = append(lines, styled(caution, hang(" ", omission, cells))...)
	}
	if len(changes.Files) == 0 {
		return append(lines, "", " There is nothing uncommitted.")
	}
	lines = append(lines, rule(bold.Render(units.Count(len(changes.Files), "file")), cells))
	for _, file := range changes.Files {
		lines = append(lines, breakLine(" "+file, cells)...)
	}
	inHeader := false
	for _, line := range changes.Diff {
		if name, isFile := strings.CutPrefix(line, "diff "); isFile {
			inHeader = strings.HasPrefix(name, "--git ")
			lines = append(lines, rule(bold.Render(clipLeft(diffTitle(name), cells-4)), cells))
			continue
		}
		// The title has said what these lines of a header say.
		inHeader = inHeader && !strings.HasPrefix(line, "@@")
		if word, _, _ := strings.Cut(line, " "); !inHeader || word != "index" && word != "---" && word != "+++" {
			lines = append(lines, styled(diffStyle(line), breakLine(line, cells))...)
		}
	}
	return lines
}

// diffTitle makes "--git a/NAME b/NAME" or "of untracked NAME" into a title.
func diffTitle(header string) string {
	if name, untracked := strings.CutPrefix(header, "of untracked "); untracked {
		return name + " (untracked)"
	}
	names := strings.TrimPrefix(header, "--git ")
	if half := len(names) / 2; half > 2 && names[half:] == " b/"+names[2:half] {
		return names[2:half]
	}
	return names
}

func diffStyle(line string) textStyle {
	switch line[:min(1, len(line))] {
	case "+":
		return good
	case "-":
		return bad.Bold(false)
	case " ":
		return plain
	}
	return faint
}

// breakLine wraps a line of code at the edge, and keeps its spaces. The later parts are indented, so none passes for a sign.
func breakLine(line string, cells int) []string {
	if width(line) <= cells {
		return []string{line}
	}
	return strings.Split(strings.ReplaceAll(ansi.Hardwrap(line, max(10, cells-2), true), "\n", "\n  "), "\n")
}
