package postmortem

import (
	"slices"

	"agentwall/model"
	"agentwall/model/rows"
)

// lastSignOfLife is the key of a death whose time is only when the session last wrote or was last seen.
const lastSignOfLife = "last sign of life"

// withDownRows adds the deaths that the wall shows and the history lacks, because no watcher has logged them.
func withDownRows(events []model.Event, now *rows.Result) []model.Event {
	var deaths []model.Event
	logged := diedIn(events)
	for row := range now.EachRow() {
		ending := row.Ending
		if row.Outside || row.State != model.Down || ending == nil || ending.Logged && logged[row.ID] {
			continue
		}
		died := model.EventSession{
			ID: row.ID, Agent: row.Agent, Name: row.Name, Cause: row.Cause,
			Time: ending.Time, Exit: ending.Exit, State: ending.State, Doing: ending.Doing, Survivors: ending.Survivors,
		}
		for _, claim := range row.Claims {
			if claim.PID != 0 && !slices.Contains(died.PIDs, claim.PID) {
				died.PIDs = append(died.PIDs, claim.PID)
			}
		}
		death := model.Event{Kind: model.EventDown, Time: ending.Time, After: ending.After, Sessions: []model.EventSession{died}}
		if ending.Exit == nil && ending.After.IsZero() {
			death.Key = lastSignOfLife
		}
		deaths = append(deaths, death)
	}
	slices.SortStableFunc(deaths, func(a, b model.Event) int { return a.Time.Compare(b.Time.Time) })

	// The history keeps its own order, in which a start and an end of the same instant make sense.
	merged := make([]model.Event, 0, len(events)+len(deaths))
	for _, e := range events {
		for len(deaths) > 0 && deaths[0].Time.Before(e.Time.Time) {
			merged, deaths = append(merged, deaths[0]), deaths[1:]
		}
		merged = append(merged, e)
	}
	return append(merged, deaths...)
}

// diedIn is the ids of the sessions that have a death in the history.
func diedIn(events []model.Event) map[string]bool {
	ids := map[string]bool{}
	for _, e := range events {
		for _, subject := range e.Sessions {
			ids[subject.ID] = ids[subject.ID] || e.IsDeath()
		}
	}
	return ids
}
