package ui

import (
	"slices"
	"strings"
)

const (
	// narrow is the width under which only the glyph, name, state and age are shown.
	narrow = 60
	// usualWidth is the width up to which each column has its least width.
	usualWidth = 80
	// The note keeps tightNoteWidth when a needed column is added, and ampleNoteWidth when an extra one is.
	tightNoteWidth, ampleNoteWidth = 16, 30
	// noteGrowsEvery is how many cells the screen gains for each that ampleNoteWidth does.
	noteGrowsEvery = 8
	// signsWidth is the room for the cursor, the glyph and the mark.
	signsWidth = 3
)

// layOutColumns picks the columns for a screen this wide, and gives the note what is left. It looks at no row.
func (l *list) layOutColumns(cells int) (shown []column, note column) {
	all, note := columns, noteColumn
	if l.criteria.recent {
		all, note = recentColumns, recentNoteColumn
	}
	shown = slices.DeleteFunc(slices.Clone(all), func(c column) bool { return c.wanted != nil && !c.wanted(l) })
	note.width = cells - signsWidth
	// Once a column does not fit, no later one is tried, so that they always come in the same order.
	// The room is reckoned in fractions of a cell: whole cells come in bursts, which would push a column off a wider screen.
	full, room := false, float64(note.width)
	for rank := always; rank <= extra; rank++ {
		for i, c := range shown {
			if l.needFor(c) != rank {
				continue
			}
			room -= c.widthOn(cells) + 1
			if full = full || rank > always && (cells < narrow || room < leastNoteWidth(rank, cells)); !full {
				shown[i].width = int(c.widthOn(cells))
				note.width -= shown[i].width + 1
			}
		}
	}
	shown = slices.DeleteFunc(shown, func(c column) bool { return c.width == 0 })
	if cells < narrow {
		// There is no note. The state also speaks for the owner, and the name takes the rest.
		for i, c := range shown {
			if c.narrowWidth > 0 {
				shown[i].width, note.width = c.narrowWidth, note.width+c.width-c.narrowWidth
			}
		}
		shown[0].width, note.width = max(1, shown[0].width+note.width+1), 0
	}
	return shown, note
}

func (l *list) needFor(c column) need {
	if c.sortedBy != byNeed && c.sortedBy == l.order {
		return vital
	}
	return c.need
}

func leastNoteWidth(rank need, cells int) float64 {
	if rank == extra {
		return ampleNoteWidth + growth(cells, noteGrowsEvery)
	}
	return tightNoteWidth
}

func (c column) widthOn(cells int) float64 {
	if c.growsEvery == 0 {
		return float64(c.least)
	}
	return min(float64(c.most), float64(c.least)+growth(cells, c.growsEvery))
}

func growth(cells, every int) float64 { return float64(max(0, cells-usualWidth)) / float64(every) }

// cell is a row's text in the column, without padding.
func (c column) cell(e entry) string {
	if c.cut != nil {
		return c.cut(e, c.text(e), c.width)
	}
	return clip(c.text(e), c.width)
}

// joinCells sets each text in its column, and ends where the note begins. A text that is too long uses up the padding after it.
func joinCells(shown []column, texts []string) string {
	var line strings.Builder
	start, used := 0, 0
	for i, c := range shown {
		at, cells := start, width(texts[i])
		if c.right {
			at += c.width - cells
		}
		at = max(at, used+min(i, 1))
		line.WriteString(strings.Repeat(" ", at-used) + texts[i])
		start, used = start+c.width+1, at+cells
	}
	return line.String() + strings.Repeat(" ", max(1, start-used))
}
