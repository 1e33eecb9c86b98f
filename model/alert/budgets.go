package alert

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"agentwall/model"
)

const (
	// budgetMemory is how long it is remembered that a day, a session or a quota has had its alert.
	budgetMemory = 30 * 24 * time.Hour
	oneDay       = 24 * time.Hour
)

// raiseForSpending raises one alert for each day, session and quota window that reaches its limit. The limit is part of
// each key, so that a raised budget alerts again, and watchers with different settings leave each other alone.
func (r *rules) raiseForSpending() {
	maps.DeleteFunc(r.Overspent, func(_ string, noted model.Moment) bool { return r.age(noted) > budgetMemory })
	r.raiseForDay()
	for _, row := range r.snapshot.Sessions {
		r.raiseForSessionCost(row)
	}
	if r.settings.QuotaPercent > 0 {
		for _, quota := range r.snapshot.TotalSpending().Quotas {
			r.raiseForQuota(quota)
		}
	}
}

func (r *rules) raiseForDay() {
	budget, own := r.settings.DayBudget, r.snapshot.Spending
	if budget == 0 || own == nil {
		return
	}
	// Around midnight a peer may still be in yesterday, whose total must not count towards the new day.
	sameDay := r.snapshot
	sameDay.Peers = slices.DeleteFunc(slices.Clone(sameDay.Peers), func(p model.Peer) bool {
		return p.Spending == nil || p.Spending.Day != own.Day
	})
	today, key := sameDay.TotalSpending().Today, fmt.Sprint(model.AlertDayBudget, " ", own.Day, " ", budget)
	if _, told := r.Overspent[key]; !told && today.CostUSD >= budget {
		r.noteOverspent(key, r.snapshot.Time.Time)
		r.raiseOnce(model.AlertDayBudget, key, model.Event{Host: r.snapshot.Host, Message: "today has cost " + overBudget(today, budget)})
	}
}

func (r *rules) raiseForSessionCost(row model.Session) {
	budget := r.settings.SessionBudget
	if budget == 0 || row.Usage == nil || row.Usage.CostUSD < budget || row.Status != model.Live || row.Has(model.Unreachable) {
		return
	}
	key := fmt.Sprint(model.AlertSessionBudget, " ", row.Ref(), " ", budget)
	noted, told := r.Overspent[key]
	// The note is renewed daily, so that it lasts as long as the session.
	if !told || r.age(noted) > oneDay {
		r.noteOverspent(key, r.snapshot.Time.Time)
	}
	if !told {
		about := model.EventSession{ID: row.ID, Via: row.Via, Agent: row.Agent, Name: row.Name, Time: r.snapshot.Time}
		r.raiseOnce(model.AlertSessionBudget, key, model.Event{
			Host: row.Host, Message: row.Name + " has cost " + overBudget(row.Usage.Usage, budget), Sessions: []model.EventSession{about},
		})
	}
}

// raiseForQuota notes the end of the window that it has told of.
func (r *rules) raiseForQuota(q model.Quota) {
	if q.UsedPercent < r.settings.QuotaPercent {
		return
	}
	// The key leaves the machine, and a profile is a path.
	account := crc32.ChecksumIEEE([]byte(q.Profile))
	key := fmt.Sprint(model.AlertQuota, " ", q.Title(), " ", account, " ", r.settings.QuotaPercent)
	if end, told := r.Overspent[key]; told {
		// A reset time wavers by some seconds from one reply to the next. Without one, only time can tell that a window is over.
		isNewWindow := q.ResetsAt.Sub(end.Time) > q.Length()/10 || q.ResetsAt.IsZero() && r.age(end) > 0
		if !isNewWindow {
			return
		}
	}
	r.noteOverspent(key, q.End())
	message := fmt.Sprintf("the quota of %s is %d%% used", q.Title(), int(q.UsedPercent))
	if resets := q.Resets(r.snapshot.Time.Time); resets != "" {
		message += ", and " + resets
	}
	r.raiseOnce(model.AlertQuota, fmt.Sprint(key, " ", q.End().UnixMilli()), model.Event{Host: r.snapshot.Host, Message: message})
}

func overBudget(usage model.Usage, budget float64) string {
	cost := usage.ShortCost()
	if usage.AtAPIPrices {
		cost += " at API prices"
	}
	return cost + ", and the budget is " + model.Amount(budget)
}

func (r *rules) noteOverspent(key string, at time.Time) {
	if r.Overspent == nil {
		r.Overspent = map[string]model.Moment{}
	}
	r.Overspent[key] = model.At(at)
}

// raiseOnce raises an alert that is never open, and so has no all-clear.
func (r *rules) raiseOnce(kind model.AlertKind, key string, event model.Event) {
	event.Time, event.Kind, event.Alert, event.Key = r.snapshot.Time, model.EventAlert, kind, "alert "+key
	r.raised = append(r.raised, event)
}
