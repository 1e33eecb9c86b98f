package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"agentwall/model"
	"agentwall/model/project"
	"agentwall/proc/units"
	"agentwall/ui"
)

func (a *app) listRecent() error {
	backend, err := a.backend(showing)
	if err != nil {
		return err
	}
	backend.CatchUp()
	recent := backend.Recent()
	if a.json {
		return printJSON(a.out, recent)
	}
	for _, problem := range recent.Problems {
		fmt.Fprintln(a.errOut, "agentwall:", problem)
	}
	if len(recent.Sessions) == 0 {
		fmt.Fprintln(a.out, ui.NoRecent)
		return nil
	}
	cells, _, _ := term.GetSize(int(a.out.Fd()))
	fmt.Fprint(a.out, recentTable(recent, cells))
	if cells > 0 {
		fmt.Fprintln(a.out, "`agentwall resume TARGET` brings one back.")
	}
	return nil
}

// recentTable is the text of ls --recent, for a terminal this wide or with 0 for a pipe. A pipe gets every text whole.
func recentTable(recent model.Snapshot, cells int) string {
	lines := [][]string{{"SESSION", "PROJECT", "AGENT", "AGO", targetTitle, "FOLDER", "ENDED", "LAST PROMPT"}}
	targets, projects := shortHandles(recent.Sessions), project.LabelRows(recent.Sessions)
	for i, row := range recent.Sessions {
		name, folder, ending, age := row.Name, cmp.Or(row.Cwd, "-"), ui.HowItEnded(row), "-"
		if row.State == model.Down {
			ending = "down: " + ending
		}
		if !row.Since.IsZero() {
			age = units.Span(recent.Time.Sub(row.Since.Time))
		}
		if cells > 0 {
			room := min(max(12, cells/6), widestColumn)
			name, folder = ansi.Truncate(name, room, "…"), ui.ShortPath(folder, room)
			ending = ansi.Truncate(ending, min(room+4, widestColumn), "…")
		}
		lines = append(lines, []string{name, projectCell(projects.Of(row), cells), row.Agent, age, targets[i], folder, ending, row.LastPrompt})
	}
	dropIfTight(lines, "FOLDER", cells)
	if len(recent.Peers) > 0 {
		lines[0] = slices.Insert(lines[0], 1, "WHERE")
		for i, row := range recent.Sessions {
			lines[i+1] = slices.Insert(lines[i+1], 1, row.User+"@"+row.Host)
		}
	}
	return align(lines, cells)
}
