package ui

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc/safetext"
)

// report is a page that is read only on request: a row's changes, its postmortem, or the charts of spending.
type report struct {
	title string
	// about is the row as it was when the page was opened.
	about model.Session
	read  func() (layout, error)
	// layout is nil until the first read has ended.
	layout  layout
	reading bool
	// lines are the layout at a width. A diff is too long to wrap for every frame.
	lines []string
	cells int
}

// layout gives the lines of a report at a width.
type layout func(cells int) []string

type reportMsg struct {
	report *report
	layout layout
}

// refresh starts a read, unless one is under way.
func (r *report) refresh() tea.Cmd {
	if r.reading {
		return nil
	}
	r.reading = true
	return func() tea.Msg {
		lines, err := r.read()
		if err != nil {
			lines = func(cells int) []string { return failureLines(err, cells) }
		}
		return reportMsg{r, lines}
	}
}

func (r *report) store(read layout) { r.layout, r.lines, r.reading = read, nil, false }

// draw puts the lead, which may change with every frame, above what was read.
func (r *report) draw(lead []string, position *scroll, area size) []string {
	if r.layout != nil && (r.lines == nil || r.cells != area.width) {
		r.lines, r.cells = r.layout(area.width), area.width
	}
	lines := r.lines
	if len(lead) > 0 {
		lines = slices.Concat(lead, lines)
	}
	title := bold.Render(r.title) + prefixed(" via ", r.about.Via) + textIf(r.reading, faint.Render("  reading…"))
	return append([]string{rule(title, area.width)}, position.window(lines, area.height-1, "J")...)
}

func failureLines(err error, cells int) []string {
	lines := styled(caution, hang(" ", "This cannot be shown: "+safetext.Clean(err.Error()), cells))
	if refusal, ok := errors.AsType[*model.Refusal](err); ok && refusal.Hint != "" {
		lines = append(lines, hang(faint.Render(" hint: "), safetext.Clean(refusal.Hint), cells)...)
	}
	return lines
}

func (d *dashboard) openReport(on page, r *report) tea.Cmd {
	d.showPage(on)
	d.banner.clearNotice()
	d.pager.report = r
	return r.refresh()
}

// pressInReport handles the keys that mean something else while a report is open, and leaves the rest to the key table.
func (d *dashboard) pressInReport(key string) tea.Cmd {
	switch {
	case key == "r":
		return d.pager.report.refresh()
	case (key == "R" || key == "A") && d.pager.page == postmortemPage && !d.options.ReadOnly:
		return d.resumeFromPostmortem(key == "A")
	}
	return d.runBinding(key)
}

func (d *dashboard) reportFooter() string {
	if resume := d.resumeOffers(); resume != "" {
		return resume + d.pager.footer()
	}
	return d.pager.footer() + "  " + hint("r", "read again")
}
