package alert

import (
	"context"
	"slices"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
)

type spendingStep struct {
	at   time.Duration
	wall model.Snapshot
	want string
}

// tellOfSpending gives each snapshot to a new watcher on one state folder.
func tellOfSpending(t *testing.T, setting string, steps ...spendingStep) {
	t.Helper()
	parsed, err := config.Parse("[alerts]\n"+setting, "/home/dev")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, step := range steps {
		var sent []string
		route := Route{id: "test", send: func(_ context.Context, e model.Event) error {
			sent = append(sent, e.Message)
			return nil
		}}
		a := New(history.Open(dir), parsed.Alerts, []Route{route}, func(string) {})
		step.wall.Time = model.At(midnight.Add(step.at))
		a.Observe(step.wall, nil)
		if err := a.drain(t.Context(), route); err != nil {
			t.Fatal(err)
		}
		if want := slices.DeleteFunc([]string{step.want}, func(s string) bool { return s == "" }); !slices.Equal(sent, want) {
			t.Errorf("with %q, after %v: sent %q, want %q", setting, step.at, sent, want)
		}
	}
}

func daySpent(day string, usd float64) *model.Spending {
	return &model.Spending{Day: day, Today: model.Usage{TotalTokens: 1, CostUSD: usd}}
}

func TestADaysBudgetIsOneAlertADay(t *testing.T) {
	wall := func(own, far *model.Spending) model.Snapshot {
		return model.Snapshot{Spending: own, Peers: []model.Peer{{Via: "far", Reachable: true, Spending: far}}}
	}
	tellOfSpending(t, "day_budget = 50",
		spendingStep{time.Hour, wall(daySpent("2026-01-02", 49.99), nil), ""},
		spendingStep{2 * time.Hour, wall(daySpent("2026-01-02", 30), daySpent("2026-01-02", 20)), "today has cost $50.00, and the budget is $50.00"},
		spendingStep{3 * time.Hour, wall(nil, nil), ""},
		spendingStep{4 * time.Hour, wall(daySpent("2026-01-02", 90), nil), ""},
		spendingStep{oneDay, wall(daySpent("2026-01-03", 0), daySpent("2026-01-02", 80)), ""},
		spendingStep{oneDay + time.Hour, wall(daySpent("2026-01-03", 60), nil), "today has cost $60.00, and the budget is $50.00"},
	)
}

func sessionSpent(status model.Status, usd float64) model.Snapshot {
	api := row("api", status, model.Idle, 0)
	api.Usage = &model.SessionUsage{Usage: model.Usage{TotalTokens: 9, UnpricedTokens: 1, CostUSD: usd, AtAPIPrices: true}}
	return model.Snapshot{Sessions: []model.Session{api}}
}

func TestASessionsBudgetIsOneAlertForItsWholeLife(t *testing.T) {
	tellOfSpending(t, "session_budget = 7.5",
		spendingStep{0, sessionSpent(model.Live, 7), ""},
		spendingStep{time.Minute, sessionSpent(model.Stale, 8), ""},
		spendingStep{time.Hour, sessionSpent(model.Live, 8), "api has cost $8.00+ at API prices, and the budget is $7.50"},
		spendingStep{2 * time.Hour, model.Snapshot{}, ""},
		spendingStep{20 * oneDay, sessionSpent(model.Live, 9), ""},
		spendingStep{40 * oneDay, sessionSpent(model.Live, 99), ""},
	)
}

func quotaSpent(percent float64, resets time.Duration) model.Snapshot {
	quota := model.Quota{Agent: "codex", WindowMinutes: 300, UsedPercent: percent, ResetsAt: model.At(midnight.Add(resets))}
	return model.Snapshot{Spending: &model.Spending{Quotas: []model.Quota{quota}}}
}

func TestAQuotaIsOneAlertAWindow(t *testing.T) {
	resets := func(at time.Duration) string { return midnight.Add(at).Local().Format(", and resets at 15:04") }
	tellOfSpending(t, "quota_percent = 90",
		spendingStep{0, quotaSpent(89.9, 5*time.Hour), ""},
		spendingStep{time.Hour, quotaSpent(91, 5*time.Hour), "the quota of codex 5h is 91% used" + resets(5*time.Hour)},
		spendingStep{5*time.Hour + time.Second, quotaSpent(100, 5*time.Hour+3*time.Second), ""},
		spendingStep{8 * time.Hour, quotaSpent(100, 7*time.Hour), ""},
		spendingStep{9 * time.Hour, quotaSpent(95, 10*time.Hour), "the quota of codex 5h is 95% used" + resets(10*time.Hour)},
	)
}

func TestSpendingRaisesNothingUnlessAsked(t *testing.T) {
	wall := sessionSpent(model.Live, 1e6)
	wall.Spending = quotaSpent(100, time.Hour).Spending
	wall.Spending.Today.CostUSD = 1e6
	tellOfSpending(t, "", spendingStep{0, wall, ""})
}

func TestALimitOutOfRangeIsRefused(t *testing.T) {
	for _, setting := range []string{"day_budget = -1", "session_budget = nan", "quota_percent = 0.9", "quota_percent = 101", `day_budget = "$5"`} {
		if _, err := config.Parse("[alerts]\n"+setting, "/home/dev"); err == nil {
			t.Errorf("%s was taken", setting)
		}
	}
}
