package ui

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"agentwall/model"
)

const (
	tileWidth = 40
	// Tiles shrink to lowTileHeight where that lets three lines of them fit.
	tileHeight, lowTileHeight = 10, 7
)

// wall shows the list's rows as tiles, each with its pane's screen. The order, the cursor and the marks stay the list's.
type wall struct {
	on bool
	// top is the first line of tiles in view.
	top int
}

// grid is how many tiles are in view.
type grid struct{ across, down int }

// gridFor makes the tiles as large as their number allows.
func gridFor(tiles int, area size) grid {
	across := max(1, min(area.width/tileWidth, int(math.Ceil(math.Sqrt(float64(tiles))))))
	fitting := max(area.height/tileHeight, min(3, area.height/lowTileHeight))
	return grid{across, max(1, min((tiles+across-1)/across, fitting))}
}

// span is the range of rows in view, once the wall has scrolled by whole lines of tiles as far as the cursor needs.
func (w *wall) span(rows *list, g grid) (first, end int) {
	cursorLine, lines := max(0, rows.index())/g.across, (len(rows.rows)+g.across-1)/g.across
	top := max(0, cursorLine-g.down+1, min(w.top, cursorLine, lines-g.down))
	return top * g.across, min(len(rows.rows), (top+g.down)*g.across)
}

func (w *wall) rowsInView(rows *list, area size) []model.Session {
	first, end := w.span(rows, gridFor(len(rows.rows), area))
	return rows.rows[first:end]
}

// share is the size of part i when a length is cut into n.
func share(length, i, n int) int { return length*(i+1)/n - length*i/n }

// draw scrolls the cursor into view, and fills the area with tiles.
func (w *wall) draw(rows *list, snapshot model.Snapshot, panes paneCache, area size) []string {
	g := gridFor(len(rows.rows), area)
	first, end := w.span(rows, g)
	w.top = first / g.across
	lines := make([]string, area.height)
	for i := range end - first {
		t := tile{entry: rows.entry(first+i, snapshot, true), showUser: rows.hasOtherUsers}
		t.screen = panes.linesOf(*t.Session)
		if t.selected && end-first < len(rows.rows) {
			t.position = rows.position()
		}
		x, y := i%g.across, i/g.across
		for dy, text := range t.draw(snapshot, size{share(area.width, x, g.across), share(area.height, y, g.down)}) {
			lines[area.height*y/g.down+dy] += text
		}
	}
	return lines
}

// tile is one row on the wall.
type tile struct {
	entry
	screen []string
	// position is set for the selected tile, if some tiles are out of view.
	position string
	showUser bool
}

// draw frames the screen, with the name and state above it and the note and figures below.
func (t tile) draw(snapshot model.Snapshot, area size) []string {
	cells := area.width
	sign, style := glyph(*t.Session)
	frame, border, name := style.Bold(false), lipgloss.RoundedBorder(), bold.Render(t.name())
	if t.Has(model.Unreachable) {
		name = faint.Render(t.name())
	}
	if t.selected {
		border, name = lipgloss.ThickBorder(), selected.Render(t.name())
	}
	if t.marked {
		name = caution.Bold(true).Render("*") + name
	}
	edge := func(from, left, right, to string) string {
		// Only the left text is ever cut.
		right = " " + right + " "
		left = clip(left, cells-width(right)-6)
		if width(left) > 0 {
			left = " " + left + " "
		}
		fill := strings.Repeat(border.Top, max(0, cells-width(left)-width(right)-4))
		return fit(frame.Render(from+border.Top)+left+frame.Render(fill)+right+frame.Render(border.Top+to), cells)
	}
	lines := []string{edge(border.TopLeft, style.Render(sign)+" "+name, style.Render(t.state())+" "+t.age(), border.TopRight)}
	side := frame.Render(border.Left)
	for _, text := range pad(t.content(snapshot, size{cells - 2, area.height - 2}), area.height-2) {
		lines = append(lines, side+fit(text, cells-2)+side)
	}
	note := t.note(cells*2/3 - 8)
	facts := t.facts(snapshot, max(cells/3, cells-width(note)-8))
	return append(lines, edge(border.BottomLeft, frame.Render(note), faint.Render(facts), border.BottomRight))
}

// facts are as many as fit on the lower edge. The least useful come last, and are dropped first.
func (t tile) facts(snapshot model.Snapshot, cells int) string {
	who := t.Agent + prefixed("@", otherHost(*t.Session, snapshot))
	facts := []string{t.position, textIf(t.project != t.Name, t.project), who, textIf(t.showUser, t.User), t.ContextUse(), t.memory()}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	for len(facts) > 1 && width(strings.Join(facts, " ")) > cells {
		facts = facts[:len(facts)-1]
	}
	return clip(strings.Join(facts, " "), cells)
}

// content is the pane's screen, or the row's facts if it has no screen.
func (t tile) content(snapshot model.Snapshot, area size) []string {
	lines := condense(t.screen, area.width, area.height)
	switch {
	case len(lines) == 0:
		return factLines(*t.Session, snapshot, area.width)
	case t.Has(model.Unreachable):
		return styled(faint, lines)
	}
	return lines
}

var (
	// filler is what a program stretches across its own, wider, terminal.
	filler = regexp.MustCompile(`[ \x{2500}-\x{259F}]{4,}`)
	// frameEnds are the sides of its boxes.
	frameEnds = regexp.MustCompile(`^ *[\x{2500}-\x{259F}]+|[ \x{2500}-\x{259F}]+$`)
)

// condense keeps the end of a screen. A screen that does not fit first loses its rules, blank lines and padding.
func condense(screen []string, cells, height int) []string {
	if len(screen) <= height && !slices.ContainsFunc(screen, func(text string) bool { return width(text) > cells }) {
		return slices.Clone(screen)
	}
	var lines []string
	for _, text := range slices.Backward(screen) {
		if len(lines) >= height {
			break
		}
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			lines = append(lines, filler.ReplaceAllString(frameEnds.ReplaceAllString(text, ""), "  "))
		}
	}
	slices.Reverse(lines)
	return lines
}
