package ui

import (
	"fmt"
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
	// tileHeight gives way to lowTile where that lets three lines of tiles fit.
	tileHeight, lowTile = 10, 7
)

// grid is how many tiles are in view.
type grid struct{ across, down int }

func (d *dashboard) onWall() bool { return d.list.tiled && d.page == listPage && !d.expanded }

func (d *dashboard) toggleWall() {
	d.list.tiled = !d.onWall()
	d.page, d.expanded, d.scroll = listPage, false, 0
	d.arrange()
}

// stride is the step to the row that is shown below the cursor.
func (d *dashboard) stride() int {
	if d.onWall() {
		return d.grid(d.height).across
	}
	return 1
}

func (d *dashboard) moveAcross(step int) {
	if d.onWall() {
		d.move(step)
	}
}

// grid makes the tiles as large as their number allows.
func (d *dashboard) grid(height int) grid {
	n := len(d.list.rows)
	across := max(1, min(d.width/tileWidth, int(math.Ceil(math.Sqrt(float64(n))))))
	return grid{across, max(1, min((n+across-1)/across, max(height/tileHeight, min(3, height/lowTile))))}
}

// tilesInView scrolls by whole lines of tiles, as far as the cursor needs.
func (d *dashboard) tilesInView(g grid) []model.Session {
	l := &d.list
	at, all := max(0, l.index())/g.across, (len(l.rows)+g.across-1)/g.across
	l.topTiles = max(0, at-g.down+1, min(l.topTiles, at, all-g.down))
	return l.rows[l.topTiles*g.across : min(len(l.rows), (l.topTiles+g.down)*g.across)]
}

// share is the size of part i when a length is cut into n.
func share(length, i, n int) int { return length*(i+1)/n - length*i/n }

func (d *dashboard) wallLines(height int) []string {
	if len(d.list.rows) == 0 || height < 2 {
		return d.listLines(height)
	}
	g := d.grid(height)
	rows := d.tilesInView(g)
	lines := make([]string, height)
	for i, row := range rows {
		place := ""
		if len(rows) < len(d.list.rows) && row.Ref() == d.list.cursor {
			place = fmt.Sprintf("%d/%d", d.list.index()+1, len(d.list.rows))
		}
		for y, text := range d.tile(row, place, share(d.width, i%g.across, g.across), share(height, i/g.across, g.down)) {
			lines[height*(i/g.across)/g.down+y] += text
		}
	}
	return lines
}

// tile frames a row's screen: who it is and its state above, and its note and figures below.
func (d *dashboard) tile(row model.Session, place string, cells, height int) []string {
	sign, style := d.glyph(row)
	frame, border, name := style.Bold(false), lipgloss.RoundedBorder(), bold.Render(nameOf(row))
	if row.Has(model.Unreachable) {
		name = faint.Render(nameOf(row))
	}
	if row.Ref() == d.list.cursor {
		border, name = lipgloss.ThickBorder(), selected.Render(nameOf(row))
	}
	if d.list.marks[row.Ref()] {
		name = caution.Bold(true).Render("*") + name
	}
	state := d.stateOf(row)
	if state == string(model.Unknown) || state == string(model.Ended) {
		state = row.Status.Label()
	}
	edge := func(from, left, right, to string) string {
		// The right end is whole, so the left gives way.
		right = " " + right + " "
		if left = clip(left, cells-width(right)-6); width(left) > 0 {
			left = " " + left + " "
		}
		fill := strings.Repeat(border.Top, max(0, cells-width(left)-width(right)-4))
		return fit(frame.Render(from+border.Top)+left+frame.Render(fill)+right+frame.Render(border.Top+to), cells)
	}
	lines := []string{edge(border.TopLeft, style.Render(sign)+" "+name, style.Render(state)+" "+d.ageOf(row), border.TopRight)}
	side := frame.Render(border.Left)
	for _, text := range pad(d.tileContent(row, cells-2, height-2), height-2) {
		lines = append(lines, side+fit(text, cells-2)+side)
	}
	note := noteOf(row)
	facts := d.tileFacts(row, place, max(cells/3, cells-width(note)-8))
	return append(lines, edge(border.BottomLeft, frame.Render(note), faint.Render(facts), border.BottomRight))
}

// tileFacts are as many as fit, the least telling last.
func (d *dashboard) tileFacts(row model.Session, place string, cells int) string {
	who := row.Agent + prefixed("@", d.otherHost(row))
	facts := []string{place, who, model.Either(d.list.users, row.User, ""), row.ContextUse(), strings.Trim(memoryOf(row), "-")}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	for len(facts) > 1 && width(strings.Join(facts, " ")) > cells {
		facts = facts[:len(facts)-1]
	}
	return clip(strings.Join(facts, " "), cells)
}

func (d *dashboard) tileContent(row model.Session, cells, height int) []string {
	lines := condense(d.screenOf(row), cells, height)
	switch {
	case len(lines) == 0:
		return d.factLines(row, cells)
	case row.Has(model.Unreachable):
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

// condense keeps the end of a screen. One that does not fit first loses its rules, blank lines and padding.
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
