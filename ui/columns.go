package ui

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"agentwall/proc/tmux"
)

const (
	// narrow is the width under which only the glyph, name, state and age are shown.
	narrow = 60
	// minNoteWidth is the room that the last column keeps when optional columns are added. On a wide screen it keeps a quarter.
	minNoteWidth = 26
	folderWidth  = 20
)

// column is one column of the list.
type column struct {
	title string
	// from is the width of the narrowest screen that shows the column.
	from int
	// least and most bound its width. A least width keeps it from jumping as words and figures change.
	least, most int
	right       bool
	// optional leaves the column out while it would be empty, or would crowd the note.
	optional bool
	text     func(entry) string
	style    func(entry) lipgloss.Style
	// wanted, if set, says whether the list's rows call for the column.
	wanted func(*list) bool
	// whenSorted, if set, is a shorter text that keeps the column on a small screen while the list is in the order sortedBy.
	whenSorted func(entry) string
	sortedBy   int
	// width is set by layOutColumns.
	width int
}

func quiet(entry) lipgloss.Style { return faint }

var (
	nameColumn = column{title: "SESSION", most: 32, text: entry.name}
	hostColumn = column{
		title: "HOST", from: 40, most: 12, text: func(e entry) string { return e.Host },
		wanted: func(l *list) bool { return l.hasOtherHosts && l.grouping != byHost },
	}
	userColumn = column{
		title: "USER", from: narrow, most: 8, text: func(e entry) string { return e.User },
		wanted: func(l *list) bool { return l.hasOtherUsers && l.grouping != byUser },
	}
	agentColumn = column{title: "AGENT", from: narrow, most: 15, text: func(e entry) string { return e.Agent }}
)

var columns = []column{
	nameColumn, hostColumn, userColumn, agentColumn,
	{
		title: "OWNER", from: narrow, most: 12, text: func(e entry) string { return e.Status.Label() },
		style: func(e entry) lipgloss.Style { return statusStyle(e.Status) },
	},
	{title: "STATE", least: 8, most: 12, text: entry.state, style: entry.stateStyle},
	{title: "FOR", most: 5, right: true, text: entry.age},
	{title: "MEM", from: 70, least: 4, most: 5, right: true, text: func(e entry) string { return cmp.Or(e.memory(), "-") }},
	{
		title: "CTX", from: 76, most: 5, right: true, text: func(e entry) string { return cmp.Or(e.ContextUse(), "-") },
		style: entry.contextStyle,
	},
	{
		title: "CPU", from: 100, most: sparkSamples + 6, right: true, optional: true, text: cpuSparkline,
		whenSorted: cpuPercent, sortedBy: byCPU,
	},
	{title: "PANE", from: 100, most: 14, optional: true, text: func(e entry) string { return paneLabel(e.Pane) }, style: quiet},
	{title: "PORTS", from: 100, most: 11, optional: true, text: func(e entry) string { return ports(e.Ports) }},
	{title: "BRANCH", from: 120, most: 18, optional: true, text: func(e entry) string { return e.Branch }, style: quiet},
	{
		title: "MODEL", from: 120, most: 16, optional: true, style: quiet,
		text: func(e entry) string { return strings.TrimPrefix(e.Model, "claude-") },
	},
	{
		title: "FOLDER", from: 140, most: folderWidth, optional: true, style: quiet,
		text:   func(e entry) string { return ShortPath(e.Cwd, folderWidth) },
		wanted: func(l *list) bool { return l.grouping != byProject },
	},
}

func paneLabel(pane *tmux.Pane) string {
	if pane == nil {
		return ""
	}
	return pane.Label
}

func ports(numbers []int) string {
	var words []string
	for _, port := range numbers {
		words = append(words, fmt.Sprint(":", port))
	}
	return strings.Join(words, " ")
}

// layOutColumns picks the columns and their widths for some entries, and returns the room that is left for the note.
func (l *list) layOutColumns(entries []entry, cells int) (shown []column, noteWidth int) {
	noteWidth = cells - len("> x")
	candidates := columns
	if l.criteria.recent {
		candidates = recentColumns(cells)
	}
	for _, c := range candidates {
		if c.whenSorted != nil && l.order == c.sortedBy && cells < c.from {
			c.from, c.optional, c.text = narrow, false, c.whenSorted
		}
		if cells < c.from || c.wanted != nil && !c.wanted(l) {
			continue
		}
		for _, e := range entries {
			c.width = max(c.width, width(c.text(e)))
		}
		crowdsNote := noteWidth-min(c.width, c.most) < max(minNoteWidth, cells/4)
		if c.optional && (c.width == 0 || crowdsNote) {
			continue
		}
		c.width = min(max(c.width, len(c.title), c.least), c.most)
		if len(shown) == 0 {
			c.width = min(c.width, max(13, cells/5))
		}
		shown, noteWidth = append(shown, c), noteWidth-c.width-1
	}
	// A narrow screen has no note, and the name takes its room.
	if cells < narrow {
		shown[0].width, noteWidth = max(1, shown[0].width+noteWidth+1), 0
	}
	return shown, noteWidth
}

func (c column) cell(text string) string {
	if c.right {
		return fitRight(text, c.width)
	}
	return fit(text, c.width)
}
