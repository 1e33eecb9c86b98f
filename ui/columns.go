package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
)

const (
	// narrow is the width under which only the glyph, name, state and age are shown.
	narrow       = 60
	sparkSamples = 8
	// fewestNote is the room that the last column keeps when optional ones are added.
	fewestNote  = 26
	folderWidth = 20
)

// column is one column of the list.
type column struct {
	title string
	// from is the narrowest screen that shows it, and most its greatest width.
	from, most int
	right      bool
	// optional is left out while it would be empty, or would crowd the note.
	optional bool
	text     func(*dashboard, model.Session) string
	style    func(model.Session) lipgloss.Style
	width    int
	// wanted, if set, says whether the rows call for it.
	wanted func(*list) bool
}

func field(get func(model.Session) string) func(*dashboard, model.Session) string {
	return func(_ *dashboard, row model.Session) string { return get(row) }
}

func quiet(model.Session) lipgloss.Style { return faint }

var columns = []column{
	{title: "SESSION", most: 32, text: field(nameOf)},
	{title: "HOST", from: 40, most: 12, text: field(hostOf), wanted: func(l *list) bool { return l.hosts && l.grouping != byHost }},
	{title: "USER", from: narrow, most: 8, text: field(userOf), wanted: func(l *list) bool { return l.users && l.grouping != byUser }},
	{title: "AGENT", from: narrow, most: 10, text: field(func(row model.Session) string { return row.Agent })},
	{
		title: "OWNER", from: narrow, most: 12, text: field(func(row model.Session) string { return row.Status.Label() }),
		style: func(row model.Session) lipgloss.Style { return statusStyle(row.Status) },
	},
	{title: "STATE", most: 12, text: (*dashboard).stateOf, style: func(row model.Session) lipgloss.Style { return stateStyle(row.State) }},
	{title: "FOR", most: 5, right: true, text: (*dashboard).ageOf},
	{title: "MEM", from: 70, most: 5, right: true, text: field(memoryOf)},
	{title: "CTX", from: 76, most: 5, right: true, text: field(func(row model.Session) string { return cmp.Or(row.ContextUse(), "-") }), style: contextStyle},
	{title: "CPU", from: 100, most: sparkSamples + 6, right: true, optional: true, text: (*dashboard).cpuOf},
	{title: "PANE", from: 100, most: 14, optional: true, text: field(paneOf), style: quiet},
	{title: "PORTS", from: 100, most: 11, optional: true, text: field(func(row model.Session) string { return ports(row.Ports) })},
	{title: "BRANCH", from: 120, most: 18, optional: true, text: field(func(row model.Session) string { return row.Branch }), style: quiet},
	{title: "MODEL", from: 120, most: 16, optional: true, text: field(func(row model.Session) string { return strings.TrimPrefix(row.Model, "claude-") }), style: quiet},
	{title: "FOLDER", from: 140, most: folderWidth, optional: true, text: field(folderOf), style: quiet, wanted: func(l *list) bool { return l.grouping != byProject }},
}

func nameOf(row model.Session) string {
	if row.Has(model.Pinned) {
		return "^" + row.Name
	}
	return row.Name
}

func hostOf(row model.Session) string { return row.Host }

func userOf(row model.Session) string { return row.User }

func folderOf(row model.Session) string { return clipLeft(row.Cwd, folderWidth) }

// stateOf gives the owner's status where there is no column for it and the state says nothing.
func (d *dashboard) stateOf(row model.Session) string {
	switch {
	case row.Has(model.Unreachable):
		return "last seen"
	case d.list.finished.unseen(row):
		return "finished"
	case d.width < narrow && (row.State == model.Unknown || row.State == model.Ended):
		return row.Status.Label()
	case row.Lock && row.State != model.Suspended:
		return "-"
	}
	return string(row.State)
}

func (d *dashboard) ageOf(row model.Session) string {
	since := row.Since
	if peer, ok := peerOf(d.snapshot, row.Via); ok && !peer.Heard {
		since = peer.Since
	}
	if since.IsZero() {
		return "-"
	}
	return model.Span(d.now().Sub(since.Time))
}

// noteOf keeps what a row of a silent host was doing in the past.
func noteOf(row model.Session) string {
	if row.Has(model.Unreachable) {
		return "unreachable, was " + lastState(row)
	}
	return row.Note()
}

func lastState(row model.Session) string {
	if row.Lock || row.State == model.Unknown {
		return row.Status.Label()
	}
	return string(row.State)
}

func memoryOf(row model.Session) string {
	if row.RSS == 0 {
		return "-"
	}
	return model.Size(row.RSS)
}

func contextStyle(row model.Session) lipgloss.Style {
	if row.Window > 0 && row.Tokens*5 >= row.Window*4 {
		return caution
	}
	return plain
}

func paneOf(row model.Session) string {
	if row.Pane == nil {
		return ""
	}
	return row.Pane.Label
}

func ports(numbers []int) string {
	var words []string
	for _, port := range numbers {
		words = append(words, fmt.Sprint(":", port))
	}
	return strings.Join(words, " ")
}

// sampleCPU keeps a short series for each row, at most a sample a second.
func (d *dashboard) sampleCPU() {
	if d.now().Sub(d.cpuAt).Abs() < time.Second {
		return
	}
	series := make(map[string][]float64, len(d.cpu))
	for _, row := range d.snapshot.Sessions {
		if old := d.cpu[row.Ref()]; len(row.Processes) > 0 {
			series[row.Ref()] = append(old[max(0, len(old)-sparkSamples+1):], row.CPU)
		}
	}
	d.cpu, d.cpuAt = series, d.now()
}

// cpuOf draws the series against one full core.
func (d *dashboard) cpuOf(row model.Session) string {
	if len(row.Processes) == 0 {
		return ""
	}
	bars := []rune("▁▂▃▄▅▆▇█")
	var spark []rune
	for _, percent := range d.cpu[row.Ref()] {
		spark = append(spark, bars[max(0, min(int(percent/100*7+0.8), 7))])
	}
	return fmt.Sprintf("%s %3.0f%%", fitRight(string(spark), sparkSamples), row.CPU)
}

// layout picks the columns for some rows, and returns the room that is left for the note.
func (d *dashboard) layout(rows []model.Session) (shown []column, note int) {
	note = d.width - len("> x")
	for _, c := range columns {
		if d.width < c.from || c.wanted != nil && !c.wanted(&d.list) {
			continue
		}
		for _, row := range rows {
			c.width = max(c.width, width(c.text(d, row)))
		}
		if c.optional && (c.width == 0 || note-min(c.width, c.most) < fewestNote) {
			continue
		}
		// A little slack keeps the columns from jumping as words and figures change.
		c.width = min(max(c.width, len(c.title), map[string]int{"STATE": 7, "MEM": 4}[c.title]), c.most)
		if len(shown) == 0 {
			c.width = min(c.width, max(13, d.width/5))
		}
		if c.title == "AGENT" && d.width < 100 {
			c.width = min(c.width, len("opencode"))
		}
		shown, note = append(shown, c), note-c.width-1
	}
	if d.width < narrow {
		shown[0].width, note = max(1, shown[0].width+note+1), 0
	}
	return shown, note
}

func (c column) cell(text string) string {
	if c.right {
		return fitRight(text, c.width)
	}
	return fit(text, c.width)
}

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
		case c.title == "STATE" && d.list.finished.unseen(row):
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
	// Wrapped at its spaces first, because hang would break each path at a slash.
	const lead = "  Looked in: "
	lines = append(lines, styled(faint, hang(lead, ansi.Wordwrap(Places(d.snapshot.Looked), d.width-len(lead), ""), d.width))...)
	lines = append(lines, "")
	return append(lines, hang("  ", "Agents show up here as they start. Try "+bold.Render("agentwall demo")+", or add a folder of pid files with --dir.", d.width)...)
}
