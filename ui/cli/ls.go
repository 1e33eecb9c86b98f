package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"agentwall/model"
	"agentwall/ui"
)

func (a *app) lsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ls",
		Short:   "List every session and lock",
		Example: "  agentwall ls\n  agentwall ls --dir /run/myapp --json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.list() },
	}
	a.jsonFlag(cmd)
	a.reachFlags(cmd)
	return cmd
}

func (a *app) list() error {
	backend, err := a.backend(showing)
	if err != nil {
		return err
	}
	// One scan and we are gone, so collecting its garbage is time lost.
	debug.SetGCPercent(800)
	snapshot := backend.Snapshot()
	if a.json {
		return printJSON(a.out, snapshot)
	}
	for _, problem := range snapshot.Problems {
		fmt.Fprintln(a.errOut, "agentwall:", problem)
	}
	if len(snapshot.Sessions) == 0 {
		fmt.Fprintf(a.out, "No agents or locks found. Looked in %s.\nTry `agentwall demo`, or add a folder of pid files with --dir.\n", ui.Places(snapshot.Looked))
		return nil
	}
	cells, _, _ := term.GetSize(int(a.out.Fd()))
	for line := range strings.Lines(table(snapshot)) {
		if line = strings.TrimRight(line, " \n"); cells > 0 {
			line = ansi.Truncate(line, cells, "…")
		}
		fmt.Fprintln(a.out, line)
	}
	return nil
}

func table(snapshot model.Snapshot) string {
	lines := [][]string{{"SESSION", "AGENT", "OWNER", "STATE", "FOR", "MEM", "TARGET", "NOW"}}
	handles := shortHandles(snapshot.Sessions)
	for i, row := range snapshot.Sessions {
		age, memory := "-", "-"
		if !row.Since.IsZero() {
			age = model.Span(snapshot.Time.Sub(row.Since.Time))
		}
		if row.RSS > 0 {
			memory = model.Size(row.RSS)
		}
		lines = append(lines, []string{
			ansi.Truncate(row.Name, 32, "…"), row.Agent, row.Status.Label(), string(row.State), age, memory, handles[i], row.Note(),
		})
	}
	if len(snapshot.Peers) > 0 {
		lines[0] = slices.Insert(lines[0], 1, "WHERE")
		for i, row := range snapshot.Sessions {
			lines[i+1] = slices.Insert(lines[i+1], 1, row.User+"@"+row.Host)
		}
	}
	return align(lines)
}

// align pads columns by their width on a terminal. text/tabwriter counts runes, which wide characters put out of line.
func align(lines [][]string) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		for i, cell := range line {
			text.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// shortHandles gives each row a short text that works as a target.
func shortHandles(rows []model.Session) []string {
	const short = 8
	prefix := func(row model.Session) string {
		if len(row.SessionID) != 36 {
			return row.SessionID
		}
		return row.SessionID[:short]
	}
	uses := map[string]int{}
	for _, row := range rows {
		uses[prefix(row)]++
	}
	handles := make([]string, len(rows))
	for i, row := range rows {
		if handles[i] = row.ID; uses[prefix(row)] == 1 {
			handles[i] = cmp.Or(prefix(row), row.ID)
		}
		if row.Lock && len(row.Claims) == 1 && row.ID == row.Agent+":"+row.Claims[0].Path {
			handles[i] = row.Claims[0].Path
		}
	}
	return handles
}
