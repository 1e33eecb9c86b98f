package ui

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"agentwall/model"
	"agentwall/proc/units"
)

const (
	// narrow is the width under which only the glyph, name, state and age are shown.
	narrow = 60
	// fewestNote is the room that the last column keeps when optional ones are added. On a wide screen it keeps a quarter.
	fewestNote  = 26
	folderWidth = 20
	// The columns that other code has to know.
	stateTitle, cpuTitle = "STATE", "CPU"
)

// column is one column of the list.
type column struct {
	title string
	// from is the narrowest screen that shows it. A least width keeps it from jumping as words and figures change.
	from, least, most int
	right             bool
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
	{title: "AGENT", from: narrow, most: 15, text: field(func(row model.Session) string { return row.Agent })},
	{
		title: "OWNER", from: narrow, most: 12, text: field(func(row model.Session) string { return row.Status.Label() }),
		style: func(row model.Session) lipgloss.Style { return statusStyle(row.Status) },
	},
	{title: stateTitle, least: 7, most: 12, text: (*dashboard).stateOf, style: func(row model.Session) lipgloss.Style { return stateStyle(row.State) }},
	{title: "FOR", most: 5, right: true, text: (*dashboard).ageOf},
	{title: "MEM", from: 70, least: 4, most: 5, right: true, text: field(memoryOf)},
	{title: "CTX", from: 76, most: 5, right: true, text: field(func(row model.Session) string { return cmp.Or(row.ContextUse(), "-") }), style: contextStyle},
	{title: cpuTitle, from: 100, most: sparkSamples + 6, right: true, optional: true, text: (*dashboard).cpuOf},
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

func folderOf(row model.Session) string { return clipLeft(Tilde(row.Cwd), folderWidth) }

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
	if peer, ok := peerOf(d.snapshot, row.Via); ok && !peer.Reachable {
		since = peer.Since
	}
	if since.IsZero() {
		return "-"
	}
	return units.Span(d.now().Sub(since.Time))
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
	return units.Size(row.RSS)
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

// layout picks the columns for some rows, and returns the room that is left for the note.
func (d *dashboard) layout(rows []model.Session) (shown []column, note int) {
	note = d.width - len("> x")
	for _, c := range columns {
		// The figure that the list is sorted by is shown, if only without its sparkline.
		if c.title == cpuTitle && orders[d.list.order].name == cpuTitle && d.width < c.from {
			c.from, c.optional, c.text = narrow, false, field(cpuPercent)
		}
		if d.width < c.from || c.wanted != nil && !c.wanted(&d.list) {
			continue
		}
		for _, row := range rows {
			c.width = max(c.width, width(c.text(d, row)))
		}
		if c.optional && (c.width == 0 || note-min(c.width, c.most) < max(fewestNote, d.width/4)) {
			continue
		}
		c.width = min(max(c.width, len(c.title), c.least), c.most)
		if len(shown) == 0 {
			c.width = min(c.width, max(13, d.width/5))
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
