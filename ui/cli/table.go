package cli

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
	"agentwall/proc/units"
	"agentwall/ui"
)

// widestColumn keeps one long path from pushing every row's note out of sight.
const widestColumn = 32

// table is the text of ls, for a terminal this wide or with 0 for a pipe.
func table(snapshot model.Snapshot, cells int) string {
	lines := [][]string{{"SESSION", "AGENT", "OWNER", "STATE", "FOR", "MEM", "TARGET", "NOW"}}
	targets, nameWidth := shortHandles(snapshot.Sessions), widestColumn
	if cells > 0 {
		nameWidth = min(max(13, cells/5), widestColumn)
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
			ansi.Truncate(row.Name, nameWidth, "…"), row.Agent, row.Status.Label(), state, age, memory, targets[i], note,
		})
	}
	if len(snapshot.Peers) > 0 {
		lines[0] = slices.Insert(lines[0], 1, "WHERE")
		for i, row := range snapshot.Sessions {
			lines[i+1] = slices.Insert(lines[i+1], 1, row.User+"@"+row.Host)
		}
	}
	return align(lines, cells)
}

// align pads columns by their width on a terminal. text/tabwriter counts runes, which wide characters put out of line.
// Only the last column is ever cut, so that a target can be copied.
func align(lines [][]string, cells int) string {
	last := len(lines[0]) - 1
	widths := make([]int, last)
	for _, line := range lines {
		for i, cell := range line[:last] {
			if width := ansi.StringWidth(cell); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	var text strings.Builder
	for _, line := range lines {
		var row string
		for i, cell := range line[:last] {
			row += cell + strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(cell))+2)
		}
		note := line[last]
		if cells > 0 {
			note = ansi.Truncate(note, cells-ansi.StringWidth(row)%cells, "…")
		}
		text.WriteString(strings.TrimRight(row+note, " ") + "\n")
	}
	return text.String()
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
