package ui

import (
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
)

// draw scrolls the cursor into view, and returns the column titles and the lines in view.
func (l *list) draw(snapshot model.Snapshot, area size) []string {
	if l.height() == 0 {
		return emptyLines(l.criteria, snapshot, area.width)
	}
	if area.height < 2 {
		return nil
	}
	inView := l.scrollToCursor(area.height - 1)
	shown, note := l.layOutColumns(area.width)
	lines, visible := []string{""}, 0
	for _, n := range inView {
		if n.group != nil {
			lines = append(lines, n.group.totalsLine(l.grouping, snapshot, area.width))
			continue
		}
		lines = append(lines, rowLine(l.entry(n.row, snapshot, area.width < narrow), shown, area.width))
		visible++
	}
	lines[0] = l.titleLine(shown, note, visible, area.width)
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
		since: row.Since.Time, now: snapshot.Time.Time, cpuSeries: l.cpu.byRef[ref], project: l.projects.Of(*row), tag: l.tags[ref],
	}
	if peer, ok := peerOf(snapshot, row.Via); ok && !peer.Reachable {
		e.since = peer.Since.Time
	}
	return e
}

// position is the cursor's place among the rows, as "3/20".
func (l *list) position() string { return fmt.Sprintf("%d/%d", l.index()+1, len(l.rows)) }

func (l *list) titleLine(shown []column, note column, visible, cells int) string {
	var words []string
	for _, c := range shown {
		words = append(words, clip(c.title, c.width))
	}
	titles := strings.Repeat(" ", signsWidth) + joinCells(shown, words) + clip(note.title, note.width)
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
	// The position comes last, and is the last to be dropped.
	for len(notes) > 1 && width(titles+"  "+strings.Join(notes, "  ")) > cells {
		notes = notes[1:]
	}
	return faint.Render(spread(strings.TrimRight(titles, " "), strings.Join(notes, "  "), cells))
}

func rowLine(e entry, shown []column, cells int) string {
	sign, signStyle := glyph(*e.Session)
	cursor, mark := " ", " "
	if e.selected {
		cursor = bold.Render(">")
	}
	if e.marked {
		mark = caution.Bold(true).Render("*")
	}
	texts := make([]string, len(shown))
	for i, c := range shown {
		switch text := c.cell(e); {
		case i == 0 && e.selected:
			texts[i] = selected.Render(fit(text, c.width))
		case e.Has(model.Unreachable):
			texts[i] = faint.Render(text)
		case c.style != nil:
			texts[i] = c.style(e).Render(text)
		default:
			texts[i] = text
		}
	}
	text := cursor + signStyle.Render(sign) + mark + joinCells(shown, texts)
	if cells < narrow {
		return strings.TrimRight(text, " ")
	}
	room := cells - width(text)
	text += e.noteStyle().Render(clip(e.note(room), room))
	if bars := cpuSparkline(e); bars != "" && room >= ampleNoteWidth {
		return spread(text, faint.Render(bars), cells)
	}
	return text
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
