package ui

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc/units"
)

const (
	// The charts cover a week, or two on a screen of tallScreen lines.
	week, tallScreen = 7, 40
	shownProjects    = 12
	shownBurners     = 3
	widestBar        = 80
)

// toggleSpending shows today's figures and the quotas, which follow the snapshots, above charts by day and by project.
func (d *dashboard) toggleSpending() tea.Cmd {
	if d.pager.page == spendingPage {
		d.showPage(listPage)
		return d.fetch()
	}
	ctx, backend, clock, days := d.jobs.ctx, d.backend, d.clock, week
	if d.size.height >= tallScreen {
		days *= 2
	}
	return d.openReport(spendingPage, &report{title: "Spending", read: func() (layout, error) {
		year, month, day := clock().Local().Date()
		since := model.At(time.Date(year, month, day-days+1, 0, 0, 0, 0, time.Local))
		byDay := backend.Usage(ctx, model.UsageQuery{By: model.ByDay, Since: since})
		byProject := backend.Usage(ctx, model.UsageQuery{By: model.ByProject, Since: since})
		return func(cells int) []string { return chartLines(byDay, byProject, since.Time, days, cells) }, nil
	}})
}

// followSpending reads the open charts again if a new snapshot has other totals than the one on the screen.
func (d *dashboard) followSpending(next model.Snapshot) tea.Cmd {
	if d.pager.page != spendingPage {
		return nil
	}
	was, is := d.snapshot.TotalSpending(), next.TotalSpending()
	if was.Today.TotalTokens == is.Today.TotalTokens && (was.Counting == nil) == (is.Counting == nil) {
		return nil
	}
	return d.pager.report.refresh()
}

// todayLines are the top of the spending page.
func todayLines(snapshot model.Snapshot, cells int) []string {
	total, now := snapshot.TotalSpending(), snapshot.Time.Time
	var lines []string
	if total.Counting != nil {
		progress := fmt.Sprintf("Still counting, at %d%% of the transcripts: these figures are too low.", total.Counting.Percent())
		lines = styled(caution, hang(" ", progress, cells))
	}
	lines = append(lines, usageLines("today", total.Today, total.BurnUSDPerHour, cells)...)
	lines = append(lines, labelled("burning", cells, burners(snapshot)...)...)
	titles, titleWidth := quotaTitles(total.Quotas), 0
	for _, title := range titles {
		titleWidth = max(titleWidth, width(title))
	}
	for i, q := range total.Quotas {
		const gaugeWidth = 10
		used := int(max(0, min(q.UsedPercent, 100)) * gaugeWidth / 100)
		gauge := quotaStyle(q).Render(strings.Repeat("█", used)) + faint.Render(strings.Repeat("·", gaugeWidth-used))
		lead := label(textIf(i == 0, "quota")) + fit(titles[i], min(titleWidth, cells/3)) + " " + textIf(cells >= narrow, gauge+" ")
		lines = append(lines, hang(lead+fitRight(quotaUsed(q), len("100%"))+" ", quotaTimes(q, now), cells)...)
	}
	return lines
}

// quotaTitles adds the profile's folder where two accounts would otherwise read the same.
func quotaTitles(quotas []model.Quota) []string {
	uses := map[string]int{}
	for _, q := range quotas {
		uses[q.Title()]++
	}
	var titles []string
	for _, q := range quotas {
		titles = append(titles, q.Title()+textIf(uses[q.Title()] > 1, " "+filepath.Base(q.Profile)))
	}
	return titles
}

// burners are the sessions that spend fastest.
func burners(snapshot model.Snapshot) []string {
	var rows []*model.Session
	for i := range snapshot.Sessions {
		if row := &snapshot.Sessions[i]; usageOf(row).BurnUSDPerHour > 0 && !row.Has(model.Unreachable) {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b *model.Session) int { return cmp.Compare(b.Usage.BurnUSDPerHour, a.Usage.BurnUSDPerHour) })
	var words []string
	for _, row := range rows[:min(len(rows), shownBurners)] {
		words = append(words, clip(row.Name, 20)+" "+model.Amount(row.Usage.BurnUSDPerHour)+"/h")
	}
	return words
}

// bar is one line of a chart.
type bar struct {
	label string
	model.Usage
}

func chartLines(byDay, byProject model.UsageReport, since time.Time, days, cells int) []string {
	totals := byDay.Totals
	// Bars of dollars would hide most of the work if most of it has no price.
	ofTokens := totals.UnpricedTokens*2 > totals.TotalTokens || totals.CostUSD == 0
	measure := textIf(ofTokens, ", bars show tokens")
	var lines []string
	if totals.TotalTokens == 0 {
		lines = []string{"", fmt.Sprintf(" No model call is on record for the last %d days.", days)}
	} else {
		sum := fmt.Sprintf(": %s in %d days", totals.ShortCost(), days) + textIf(totals.AtAPIPrices && !totals.Unpriced(), " "+atAPIPrices)
		lines = slices.Concat(
			[]string{rule(bold.Render("By day")+faint.Render(sum+measure), cells)},
			chart(dayBars(byDay.Rows, since, days), ofTokens, cells),
			[]string{rule(bold.Render("By project")+faint.Render(measure), cells)},
			chart(projectBars(byProject.Rows, ofTokens), ofTokens, cells),
		)
	}
	if len(byDay.UnpricedModels) > 0 {
		advice := "Unpriced: " + strings.Join(byDay.UnpricedModels, ", ") + ". A [[price]] in the config adds a price."
		lines = append(lines, styled(faint, hang(" ", advice, cells))...)
	}
	for _, problem := range byDay.Problems {
		lines = append(lines, hang(caution.Render(" ! "), problem.String(), cells)...)
	}
	return lines
}

// dayBars has the newest day first, and a bar even for a day with no calls. Another host's date may lie outside our own days.
func dayBars(rows []model.UsageRow, since time.Time, days int) []bar {
	usage := map[string]model.Usage{}
	var dates []string
	for i := range days {
		dates = append(dates, since.AddDate(0, 0, i).Format(time.DateOnly))
	}
	for _, row := range rows {
		row.Add(usage[row.Key])
		usage[row.Key], dates = row.Usage, append(dates, row.Key)
	}
	slices.Sort(dates)
	var bars []bar
	for _, date := range slices.Backward(slices.Compact(dates)) {
		if day, err := time.Parse(time.DateOnly, date); err == nil {
			bars = append(bars, bar{day.Format("Mon Jan _2"), usage[date]})
		}
	}
	return bars
}

// projectBars has the largest first, and one bar for all that are left over.
func projectBars(rows []model.UsageRow, ofTokens bool) []bar {
	var bars []bar
	for _, row := range rows {
		bars = append(bars, bar{textIf(row.Via != "", row.Via+":") + cmp.Or(row.Label, "no project"), row.Usage})
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.size(ofTokens), a.size(ofTokens)) })
	if len(bars) <= shownProjects {
		return bars
	}
	rest := bar{label: units.Count(len(bars)-shownProjects+1, "other")}
	for _, b := range bars[shownProjects-1:] {
		rest.Add(b.Usage)
	}
	return append(bars[:shownProjects-1], rest)
}

func (b bar) size(ofTokens bool) float64 {
	if ofTokens {
		return float64(b.TotalTokens)
	}
	return b.CostUSD
}

func chart(bars []bar, ofTokens bool, cells int) []string {
	const costWidth, tokensWidth = len("unpriced"), len("99.9k")
	labelCells, largest := max(len("Mon Jan 02"), min(cells/6, 24)), 0.0
	for _, b := range bars {
		largest = max(largest, b.size(ofTokens))
	}
	var lines []string
	for _, b := range bars {
		line := " " + fit(ShortProject(b.label, labelCells), labelCells) + " "
		if b.TotalTokens == 0 {
			lines = append(lines, faint.Render(line+fitRight("-", costWidth)))
			continue
		}
		line += fitRight(b.ShortCost(), costWidth) + " " + faint.Render(fitRight(units.Quantity(b.TotalTokens), tokensWidth)) + " "
		if size := b.size(ofTokens); size > 0 {
			room := max(0, min(cells-width(line)-1, widestBar))
			line += active.Render(cmp.Or(strings.Repeat("█", int(math.Round(size/largest*float64(room)))), "│"))
		}
		lines = append(lines, line)
	}
	return lines
}
