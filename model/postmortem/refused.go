package postmortem

import (
	"slices"
	"time"

	"agentwall/model"
)

// maxRefused bounds the refused signals of a report. The latest are kept.
const maxRefused = 10

// lastRefusal is the moment of the last signal that a fence refused, in any session or in the one whose id starts so.
// It is what there is to look into when the fence has kept everyone alive.
func lastRefusal(events []model.Event, session string) (model.Event, bool) {
	for _, e := range slices.Backward(events) {
		isWanted := func(s model.EventSession) bool { return session == "" || model.StartsID(session, s.ID) }
		if e.Refused != nil && slices.ContainsFunc(e.Sessions, isWanted) {
			return model.Event{Time: e.Time}, true
		}
	}
	return model.Event{}, false
}

// refusedAround lists the events of fences near a span of time.
func refusedAround(events []model.Event, from, to time.Time) (refused []model.Event) {
	for _, e := range events {
		if e.Refused != nil && away(e.Time.Time, from, to) <= nearby {
			refused = append(refused, e)
		}
	}
	return refused[max(0, len(refused)-maxRefused):]
}
