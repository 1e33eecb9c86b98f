package ui

import (
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
)

// widthSample is how many of the first rows set the columns' widths, so that these hold still while the cursor moves.
const widthSample = 100

// draw scrolls the cursor into view, and returns the column titles and the lines in view.
func (l *list) draw(snapshot model.Snapshot, area size) []string {
	if l.height() == 0 {
		return emptyLines(l.criteria, snapshot, area.width)
	}
	if area.height < 2 {
		return nil
	}
	inView := l.scrollToCursor(area.height - 1)
	var entries []entry
	for _, n := range inView {
		if n.group == nil {
			entries = append(entries, l.entry(n.row, snapshot, area.width < narrow))
		}
	}
	visible := len(entries)
	for i := range min(len(l.rows), widthSample) {
		entries = append(entries, l.entry(i, snapshot, area.width < narrow))
	}
	shown, noteWidth := l.layOutColumns(entries, area.width)
	lines := []string{l.titleLine(shown, noteWidth, visible, area.width)}
	for _, n := range inView {
		if n.group != nil {
			lines = append(lines, n.group.totalsLine(l.grouping, snapshot, area.width))
			continue
		}
		lines = append(lines, rowLine(entries[0], shown, noteWidth))
		entries = entries[1:]
	}
	if l.folded > 0 && len(lines) < area.height {
		lines = append(lines, faint.Render(fmt.Sprintf("   %d old or dismissed: z shows them, C reaps", l.folded)))
	}
	return lines
}

// scrollToCursor scrolls as little as it must, and returns the lines that are then in view.
func (l *list) scrollToCursor(room int) []line {
	all, cursor := l.lines(), l.index()
	at := max(0, slices.IndexFunc(all, func(n line) bool { return n.group == nil && n.row == cursor }))
	// The cursor cannot reach a group's totals or the count of folded rows, so these come into view with the row beside them.
	first, last := at, at
	if at > 0 && all[at-1].group != nil {
		first--
	}
	if cursor == len(l.rows)-1 {
		last = min(l.height()-1, at+room-1)
	}
	l.top = max(0, last-room+1, min(l.top, first, l.height()-room))
	return all[min(l.top, len(all)):min(len(all), l.top+room)]
}

func (l *list) entry(i int, snapshot model.Snapshot, compact bool) entry {
	row := &l.rows[i]
	ref := row.Ref()
	e := entry{
		Session: row, selected: ref == l.cursor, marked: l.marks[ref], compact: compact, recent: l.criteria.recent,
		since: row.Since.Time, now: snapshot.Time.Time, cpuSeries: l.cpu.byRef[ref],
	}
	if peer, ok := peerOf(snapshot, row.Via); ok && !peer.Reachable {
		e.since = peer.Since.Time
	}
	return e
}

// position is the cursor's place among the rows, as "3/20".
func (l *list) position() string { return fmt.Sprintf("%d/%d", l.index()+1, len(l.rows)) }

func (l *list) titleLine(shown []column, noteWidth, visible, cells int) string {
	titles := "  "
	for _, c := range shown {
		titles += " " + c.cell(c.title)
	}
	noteTitle := "NOW"
	if l.criteria.recent {
		noteTitle = "LAST PROMPT"
	}
	titles += textIf(noteWidth > len(noteTitle), " "+noteTitle)
	var notes []string
	if l.grouping != ungrouped {
		notes = append(notes, "per "+groupings[l.grouping].name)
	}
	if l.order != byNeed {
		notes = append(notes, "by "+orders[l.order].name)
	}
	if visible < len(l.rows) {
		notes = append(notes, l.position())
	}
	return faint.Render(spread(titles, strings.Join(notes, "  "), cells))
}

func rowLine(e entry, shown []column, noteWidth int) string {
	sign, signStyle := glyph(*e.Session)
	cursor, mark := " ", " "
	if e.selected {
		cursor = bold.Render(">")
	}
	if e.marked {
		mark = caution.Bold(true).Render("*")
	}
	cells := make([]string, 0, len(shown)+1)
	for i, c := range shown {
		cell := c.cell(c.text(e))
		switch {
		case i == 0 && e.selected:
			cell = selected.Render(cell)
		case e.Has(model.Unreachable):
			cell = faint.Render(cell)
		case c.style != nil:
			cell = c.style(e).Render(cell)
		}
		cells = append(cells, cell)
	}
	if note := clip(e.note(), noteWidth); note != "" {
		style := faint
		switch {
		case e.Has(model.Unreachable):
		case e.recent || e.Trouble() == model.Finished:
			style = plain
		case e.NeedsPerson(e.now):
			style = signStyle.Bold(false)
		case len(e.SharesCheckout) > 0:
			style = caution
		case e.State == model.Working:
			style = plain
		}
		cells = append(cells, style.Render(note))
	}
	return cursor + signStyle.Render(sign) + mark + strings.Join(cells, " ")
}

// emptyLines say why the list has no rows.
func emptyLines(c criteria, snapshot model.Snapshot, cells int) []string {
	switch {
	case c.filter != "":
		return []string{"", "  Nothing matches the filter. Esc clears it."}
	case c.recent:
		return []string{"", "  " + NoRecent}
	case c.agentsOnly && len(snapshot.Sessions) > 0:
		return []string{"", "  No agent to put on the wall. w shows the list."}
	}
	advice := "Agents show up here as they start. Try " + bold.Render("agentwall demo") + ", or add a folder of pid files with --dir."
	return slices.Concat(
		[]string{"", "  " + bold.Render("No agents or locks found."), ""},
		styled(faint, hang("  Looked in: ", Places(snapshot.Looked), cells)),
		[]string{""},
		hang("  ", advice, cells),
	)
}
