package ui

import (
	"context"
	"strings"
	"testing"
	"time"

	"agentwall/model"
)

func spent(usd float64, tokens, unpriced int64) model.Usage {
	return model.Usage{
		Calls: 12, InputTokens: tokens / 10, OutputTokens: tokens / 10, CacheReadTokens: tokens * 7 / 10, CacheWriteTokens: tokens / 10,
		TotalTokens: tokens, CostUSD: usd, UnpricedTokens: unpriced,
	}
}

func quotaOf(minutes int, percent float64, resetsIn time.Duration) model.Quota {
	return model.Quota{
		Agent: "codex", Profile: "/home/dev/.codex", WindowMinutes: minutes, UsedPercent: percent,
		ResetsAt: ago(-resetsIn), ObservedAt: ago(2 * time.Minute),
	}
}

// spendingWall has a row that is priced, one that is partly so, one that is not, and one with no calls.
func spendingWall() model.Snapshot {
	s := snapshotOf(idle("api", 4001), idle("billing", 4002), idle("docs", 4003), idle("new", 4004))
	s.Sessions[0].Usage = &model.SessionUsage{Usage: spent(3.5, 2e6, 4e5), BurnUSDPerHour: 1.2}
	s.Sessions[1].Usage = &model.SessionUsage{Usage: spent(37.7, 31e6, 0), BurnUSDPerHour: 6}
	s.Sessions[2].Usage = &model.SessionUsage{Usage: spent(0, 22_000, 22_000)}
	s.Spending = &model.Spending{
		Day: "2026-03-14", Today: spent(41.2, 33e6, 422_000), BurnUSDPerHour: 7.2,
		Quotas: []model.Quota{quotaOf(7*24*60, 12, 72*time.Hour), quotaOf(300, 37, 3*time.Hour)},
	}
	s.Spending.Today.AtAPIPrices = true
	return s
}

// Usage has calls on the first and the last day of a week.
func (b *fakeBackend) Usage(_ context.Context, query model.UsageQuery) model.UsageReport {
	b.usageReads++
	first, last := spent(10.3, 9e6, 0), spent(41.2, 33e6, 422_000)
	report := model.UsageReport{Totals: spent(51.5, 42e6, 422_000), UnpricedModels: []string{"house-1"}, Rows: []model.UsageRow{
		{Key: query.Since.Format(time.DateOnly), Usage: first}, {Key: query.Since.AddDate(0, 0, 6).Format(time.DateOnly), Usage: last},
	}}
	if query.By == model.ByProject {
		report.Rows = []model.UsageRow{
			{Label: "billing", Usage: spent(51.4, 41e6, 0)}, {Label: "api", Via: "ci", Usage: spent(0.1, 5e5, 0)},
			{Label: "docs", Usage: spent(0, 422_000, 422_000)},
		}
	}
	return report
}

func TestTheHeaderHasTodaysCostBesideTheMostPressingCount(t *testing.T) {
	wall := busyWall()
	wall.Spending = spendingWall().Spending
	drive(t, wall, func(d *driver) {
		for cells := 40; cells <= 160; cells++ {
			d.resize(cells, 24)
			if header, _, _ := strings.Cut(d.screen(), "\n"); !strings.HasSuffix(header, "$41.20+") || !strings.Contains(header, "2 down") {
				d.t.Errorf("at %d cells the header is %q", cells, header)
			}
		}
		d.resize(80, 24)
		d.sees("two agents died")
		d.sees("🚀 launch")
	})
}

func TestNoFigurePassesForMoreThanItIs(t *testing.T) {
	wall := spendingWall()
	wall.Spending = &model.Spending{Today: spent(0, 22_000, 22_000), Quotas: []model.Quota{quotaOf(300, 99, -time.Second)}}
	drive(t, wall, func(d *driver) {
		d.sees("today unpriced")
		d.misses("99%")
		wall.Spending = &model.Spending{Today: spent(2, 1000, 0), Counting: &model.UsageProgress{Read: 1, Total: 4}}
		d.publish(wall)
		d.sees("counting 25%")
		d.misses("$2.00")
	})
}

func TestSpendingIsSummedOverHosts(t *testing.T) {
	wall := spendingWall()
	theirs := func(day string, usd float64) *model.Spending {
		return &model.Spending{Day: day, Today: spent(usd, 1000, 0), BurnUSDPerHour: 1, Quotas: []model.Quota{quotaOf(300, 95, time.Hour)}}
	}
	wall.Peers = []model.Peer{
		{Via: "ci", Reachable: true, Spending: theirs("2026-03-15", 100)}, {Via: "old", Reachable: true},
		{Via: "lost", Spending: theirs("2026-03-14", 10)}, {Via: "long-lost", Spending: theirs("2026-03-13", 5000)},
	}
	drive(t, wall, func(d *driver) {
		d.sees("today $151.20+")
		d.sees("burn $8.20/h")
		d.sees("codex 5h on ci 95% (2m ago) resets at 15:00")
	})
}

func TestSortingByCostShowsTheColumn(t *testing.T) {
	drive(t, spendingWall(), func(d *driver) {
		d.misses("COST")
		d.keys("s s s s")
		d.lists("billing", "api", "docs", "new")
		d.sees("COST")
	})
}

func TestOpenChartsAreReadAgainOnlyAfterACall(t *testing.T) {
	drive(t, spendingWall(), func(d *driver) {
		d.keys("$")
		opening := d.fake.usageReads
		d.publish(spendingWall())
		next := spendingWall()
		next.Spending.Today = spent(50, 40e6, 0)
		d.publish(next)
		d.sees("today   $50.00")
		d.keys("$")
		d.publish(spendingWall())
		if d.fake.usageReads != 2*opening || opening == 0 {
			d.t.Errorf("%d reads to open, and %d in all", opening, d.fake.usageReads)
		}
	})
}

func TestBarsShowTokensWhereMostAreUnpriced(t *testing.T) {
	report := model.UsageReport{Totals: spent(1, 1100, 1000), Rows: []model.UsageRow{
		{Label: "priced", Usage: spent(1, 100, 0)}, {Label: "house", Usage: spent(0, 1000, 1000)},
	}}
	text := strings.Join(chartLines(report, report, noon, 1, 80), "\n")
	if !strings.Contains(text, "bars show tokens") || strings.Index(text, "house") > strings.Index(text, "priced ") {
		t.Error(text)
	}
}
