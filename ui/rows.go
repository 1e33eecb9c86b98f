package ui

import (
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
)

// listLines draws the column titles and the rows in view.
func (d *dashboard) listLines(height int) []string {
	l := &d.list
	if height < 2 || l.height() == 0 {
		return d.emptyLines()
	}
	all := l.lines()
	cursor := l.index()
	room, at := height-1, max(0, slices.IndexFunc(all, func(n line) bool { return n.group == nil && n.row == cursor }))
	// The lines that the cursor cannot reach come into view with the row beside them.
	first, last := at, at
	if at > 0 && all[at-1].group != nil {
		first--
	}
	if cursor == len(l.rows)-1 {
		last = min(l.height()-1, at+room-1)
	}
	l.top = max(0, last-room+1, min(l.top, first, l.height()-room))
	all = all[min(l.top, len(all)):min(len(all), l.top+room)]
	var visible []model.Session
	for _, n := range all {
		if n.group == nil {
			visible = append(visible, l.rows[n.row])
		}
	}
	// Widths go by a good many rows around the cursor, so that they hold still while it moves.
	shown, note := d.layout(slices.Concat(l.rows[:min(len(l.rows), 100)], visible))
	lines := []string{d.titles(shown, note, len(visible))}
	for _, n := range all {
		if n.group != nil {
			lines = append(lines, d.groupLine(*n.group))
		} else {
			lines = append(lines, d.rowLine(l.rows[n.row], shown, note))
		}
	}
	if l.folded > 0 && len(lines) < height {
		lines = append(lines, faint.Render(fmt.Sprintf("   %d old or dismissed: z shows them, C reaps", l.folded)))
	}
	return lines
}

func (d *dashboard) titles(shown []column, note, visible int) string {
	line := "  "
	for _, c := range shown {
		line += " " + c.cell(c.title)
	}
	if note > 3 {
		line += " NOW"
	}
	var notes []string
	if d.list.grouping != ungrouped {
		notes = append(notes, "per "+groupings[d.list.grouping].name)
	}
	if d.list.order != 0 {
		notes = append(notes, "by "+orders[d.list.order].name)
	}
	if visible < len(d.list.rows) {
		notes = append(notes, fmt.Sprintf("%d/%d", d.list.index()+1, len(d.list.rows)))
	}
	return faint.Render(spread(line, strings.Join(notes, "  "), d.width))
}

func (d *dashboard) rowLine(row model.Session, shown []column, note int) string {
	ref := row.Ref()
	sign, signStyle := d.glyph(row)
	cursor, gap := " ", " "
	if ref == d.list.cursor {
		cursor = bold.Render(">")
	}
	if d.list.marks[ref] {
		gap = caution.Bold(true).Render("*")
	}
	cells := make([]string, 0, len(shown)+1)
	for i, c := range shown {
		cell := c.cell(c.text(d, row))
		switch {
		case i == 0 && ref == d.list.cursor:
			cell = selected.Render(cell)
		case row.Has(model.Unreachable):
			cell = faint.Render(cell)
		case c.title == stateTitle && d.list.finished.unseen(row):
			cell = signStyle.Render(cell)
		case c.style != nil:
			cell = c.style(row).Render(cell)
		}
		cells = append(cells, cell)
	}
	if text := clip(noteOf(row), note); text != "" {
		style := faint
		switch {
		case row.Has(model.Unreachable):
		case row.NeedsPerson(d.now()):
			style = signStyle.Bold(false)
		case len(row.SharesCheckout) > 0:
			style = caution
		case row.State == model.Working:
			style = plain
		}
		cells = append(cells, style.Render(text))
	}
	return cursor + signStyle.Render(sign) + gap + strings.Join(cells, " ")
}

func (d *dashboard) emptyLines() []string {
	switch {
	case d.list.height() > 0:
		return nil
	case d.filter.Value() != "":
		return []string{"", "  Nothing matches the filter. Esc clears it."}
	}
	if d.list.tiled && len(d.snapshot.Sessions) > 0 {
		return []string{"", "  No agent to put on the wall. w shows the list."}
	}
	lines := []string{"", "  " + bold.Render("No agents or locks found."), ""}
	lines = append(lines, styled(faint, hang("  Looked in: ", Places(d.snapshot.Looked), d.width))...)
	lines = append(lines, "")
	return append(lines, hang("  ", "Agents show up here as they start. Try "+bold.Render("agentwall demo")+", or add a folder of pid files with --dir.", d.width)...)
}
