package watch

import (
	"maps"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
)

// headline finds the last mass death of which a session is still down.
type headline struct {
	// The history is read only when diedAt changes, which has the rows that are down.
	diedAt map[string]time.Time
	event  *model.Event
}

func (h *headline) of(snapshot model.Snapshot, records ledger.Records, store *history.Store) *model.Event {
	diedAt := make(map[string]time.Time, len(h.diedAt))
	for i := range snapshot.Sessions {
		row := &snapshot.Sessions[i]
		if row.State != model.Down {
			continue
		}
		if ending := records[row.ID].Ending; ending != nil && ending.Logged && !row.Folded(snapshot.Time.Time) {
			diedAt[row.ID] = ending.Time.Time
		}
	}
	if maps.EqualFunc(h.diedAt, diedAt, time.Time.Equal) {
		return h.event
	}
	h.diedAt, h.event = diedAt, nil
	stillDown := func(s model.EventSession) bool { return !s.Time.IsZero() && diedAt[s.ID].Equal(s.Time.Time) }
	for _, event := range store.Recent() {
		if event.Kind == model.EventMassDeath && slices.ContainsFunc(event.Sessions, stillDown) {
			h.event = &event
		}
	}
	return h.event
}
