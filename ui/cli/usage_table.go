package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
	"agentwall/proc/units"
)

// usageText is a usage report as a table, with notes on its totals and the quotas below it.
func usageText(report model.UsageReport) string {
	var text strings.Builder
	switch {
	case len(report.Rows) > 0:
		text.WriteString(usageTable(report))
	case report.Since.IsZero():
		text.WriteString("No model calls are on record.\n")
	default:
		text.WriteString("No model calls are on record since " + report.Since.Local().Format(time.DateTime) + ".\n")
	}
	if notes := usageNotes(report); len(notes) > 0 {
		text.WriteString("\n" + strings.Join(notes, "\n") + "\n")
	}
	return text.String()
}

func usageTable(report model.UsageReport) string {
	hasPeers := slices.ContainsFunc(report.Rows, func(row model.UsageRow) bool { return row.Via != "" })
	line := func(label, agent, project, where string, figures ...string) []string {
		cells := []string{label}
		if report.By == model.BySession {
			cells = append(cells, agent, project)
		}
		if hasPeers {
			cells = append(cells, where)
		}
		return append(cells, figures...)
	}
	figures := func(u model.Usage) []string {
		return []string{
			units.Quantity(u.InputTokens), units.Quantity(u.OutputTokens), units.Quantity(u.CacheReadTokens),
			units.Quantity(u.CacheWriteTokens), units.Quantity(u.TotalTokens), u.ShortCost(),
		}
	}
	titles := []string{"INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "TOKENS", "COST"}
	lines := [][]string{line(strings.ToUpper(string(report.By)), "AGENT", "PROJECT", "WHERE", titles...)}
	for _, row := range report.Rows {
		if report.By == model.BySession {
			row.Label, row.Project = ansi.Truncate(row.Label, widestColumn, "…"), ansi.Truncate(row.Project, widestColumn, "…")
		}
		lines = append(lines, line(row.Label, row.Agent, cmp.Or(row.Project, "-"), cmp.Or(row.Via, report.Host), figures(row.Usage)...))
	}
	lines = append(lines, line("total", "", "", "", figures(report.Totals)...))
	return alignFigures(lines, len(titles))
}

// alignFigures sets the last columns flush right, and the others flush left.
func alignFigures(lines [][]string, figures int) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		for i, cell := range line {
			if padding := strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)); i < len(line)-figures {
				line[i] = cell + padding
			} else {
				line[i] = padding + cell
			}
		}
		text.WriteString(strings.Join(line, "  ") + "\n")
	}
	return text.String()
}

func usageNotes(report model.UsageReport) (notes []string) {
	if totals := report.Totals; totals.UnpricedTokens > 0 {
		notes = append(notes, fmt.Sprintf("The cost leaves out %s of %s tokens, which are unpriced: %s. A [[price]] in the config adds a model.",
			units.Quantity(totals.UnpricedTokens), units.Quantity(totals.TotalTokens), strings.Join(report.UnpricedModels, ", ")))
	}
	if report.Totals.AtAPIPrices {
		notes = append(notes, "Calls on a subscription are shown at API prices.")
	}
	for _, q := range report.Quotas {
		parts := []string{fmt.Sprintf("%s quota: %.0f%% used", q.Title(), q.UsedPercent), q.Resets(report.Time.Time),
			"as of " + units.Span(report.Time.Sub(q.ObservedAt.Time)) + " ago"}
		notes = append(notes, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", "))
	}
	return notes
}
