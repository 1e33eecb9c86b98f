package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
	"agentwall/model/project"
	"agentwall/proc/units"
	"agentwall/ui"
)

const (
	// widestColumn keeps one long name from pushing every row's note out of sight.
	widestColumn = 32
	// On a terminal, the note keeps leastNote cells unless the targets would then have fewer than leastTarget.
	leastNote, leastTarget = 20, len("01234567-89ab")
	// roomyTable is the width of a terminal from which the less needed columns are shown too, and gaps are wider.
	roomyTable  = 110
	targetTitle = "TARGET"
	seeBelow    = "(below)"
)

// table is the text of ls, for a terminal this wide or with 0 for a pipe.
func table(snapshot model.Snapshot, cells int) string {
	lines := [][]string{{"SESSION", "PROJECT", "AGENT", "OWNER", "STATE", "FOR", "MEM", targetTitle, "NOW"}}
	targets, projects, nameWidth := shortHandles(snapshot.Sessions), project.LabelRows(snapshot.Sessions), widestColumn
	if cells > 0 {
		nameWidth = min(max(13, cells/6), widestColumn)
	}
	for i, row := range snapshot.Sessions {
		age, memory := "-", "-"
		if !row.Since.IsZero() {
			age = units.Span(snapshot.Time.Sub(row.Since.Time))
		}
		if row.RSS > 0 {
			memory = units.Size(row.RSS)
		}
		if cells > 0 {
			targets[i] = ui.Tilde(targets[i])
		}
		state, note := row.StateWord(), row.Note(snapshot.Time.Time)
		if row.Trouble() != "" {
			note = ui.TroubleSign(row.Trouble()) + " " + note
		}
		if row.Lock && state == string(model.Unknown) {
			state = "-"
		}
		lines = append(lines, []string{
			ansi.Truncate(row.Name, nameWidth, "…"), projectCell(projects.Of(row), cells),
			row.Agent, row.Status.Label(), state, age, memory, targets[i], note,
		})
	}
	dropIfTight(lines, "MEM", cells)
	if len(snapshot.Peers) > 0 {
		lines[0] = slices.Insert(lines[0], 1, "WHERE")
		for i, row := range snapshot.Sessions {
			lines[i+1] = slices.Insert(lines[i+1], 1, row.User+"@"+row.Host)
		}
	}
	return align(lines, cells)
}

// projectCell is whole in a pipe.
func projectCell(label string, cells int) string {
	if cells > 0 {
		label = ui.ShortProject(label, max(7, cells/10))
	}
	return cmp.Or(label, "-")
}

func isTight(cells int) bool { return cells > 0 && cells < roomyTable }

func columnGap(cells int) int {
	if isTight(cells) {
		return 1
	}
	return 2
}

// dropIfTight takes a column out on a terminal that needs its room for the last.
func dropIfTight(lines [][]string, title string, cells int) {
	if at := slices.Index(lines[0], title); isTight(cells) {
		for i := range lines {
			lines[i] = slices.Delete(lines[i], at, at+1)
		}
	}
}

// align pads columns by their width on a terminal. text/tabwriter counts runes, which wide characters put out of line.
// A target is never cut, so that it can be copied. On a terminal, one that is too long for its column gets the next line.
func align(lines [][]string, cells int) string {
	last, target := len(lines[0])-1, slices.Index(lines[0], targetTitle)
	widths := columnWidths(lines, target, cells)
	var text strings.Builder
	for _, line := range lines {
		var row, below string
		for i, cell := range line[:last] {
			if ansi.StringWidth(cell) > widths[i] {
				cell, below = seeBelow, "  "+cell+"\n"
			}
			row += cell + strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(cell))+columnGap(cells))
		}
		note := line[last]
		if cells > 0 {
			note = ansi.Truncate(note, cells-ansi.StringWidth(row)%cells, "…")
		}
		text.WriteString(strings.TrimRight(row+note, " ") + "\n" + below)
	}
	return text.String()
}

// columnWidths are those of all columns but the last. Only the target's can be less than its widest text.
func columnWidths(lines [][]string, target, cells int) []int {
	widths := make([]int, len(lines[0])-1)
	targetRoom := cells - leastNote - columnGap(cells)
	for i := range widths {
		for _, line := range lines {
			widths[i] = max(widths[i], ansi.StringWidth(line[i]))
		}
		if i != target {
			targetRoom -= widths[i] + columnGap(cells)
		}
	}
	if cells == 0 {
		return widths
	}
	widths[target] = len(seeBelow)
	for _, line := range lines {
		if width := ansi.StringWidth(line[target]); width <= max(leastTarget, min(targetRoom, widestColumn)) {
			widths[target] = max(widths[target], width)
		}
	}
	return widths
}

// shortHandles gives each row a short text that works as a target.
func shortHandles(rows []model.Session) []string {
	targets, uses := make([]string, len(rows)), map[string]int{}
	for i, row := range rows {
		if row.SessionID != "" {
			targets[i] = model.TrimAgent(model.ShortID(row.ID), row.Agent)
			uses[targets[i]]++
		}
	}
	for i, row := range rows {
		switch {
		case row.Lock && len(row.Claims) == 1 && row.ID == model.RowID(row.Agent, row.Claims[0].Path):
			targets[i] = row.Claims[0].Path
		case uses[targets[i]] != 1:
			targets[i] = row.ID
		}
	}
	return targets
}
