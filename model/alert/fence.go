package alert

import (
	"fmt"
	"maps"
	"slices"

	"agentwall/model"
)

// raiseForRefusals tells of the signals that fences have refused, once in model.StrayFor for each session. It goes by the
// events, since a short run is over before any snapshot has its row, and by the rows too, which are all that a peer sends.
func (r *rules) raiseForRefusals(logged []model.Event) {
	if !slices.Contains(r.settings.AlertingFlags(), model.StraySignal) {
		return
	}
	for _, event := range logged {
		if event.Kind == model.EventFence && event.Refused != nil && len(event.Sessions) > 0 {
			r.raiseForRefusal(event.Host, event.Sessions[0], *event.Refused)
		}
	}
	for _, row := range r.snapshot.Sessions {
		if row.Via != "" && row.Fence != nil && row.Fence.Last != nil && !row.Has(model.Unreachable) {
			r.raiseForRefusal(row.Host, eventSession(row), *row.Fence.Last)
		}
	}
}

func (r *rules) raiseForRefusal(host string, s model.EventSession, signal model.RefusedSignal) {
	toldLately := func(open model.Event) bool {
		return open.Alert == model.AlertStraySignal && open.Sessions[0].Ref() == s.Ref() && signal.Time.Sub(open.Sessions[0].Time.Time) < model.StrayFor
	}
	if r.age(signal.Time) >= model.StrayFor || slices.ContainsFunc(slices.Collect(maps.Values(r.Open)), toldLately) {
		return
	}
	// As a cause, the sender's command line is cut off before the alert leaves the machine.
	s.Time, s.Cause = signal.Time, signal.Sentence()
	event := model.Event{Host: host, Message: s.Name + ": " + s.Cause, Sessions: []model.EventSession{s}}
	r.raise(model.AlertStraySignal, fmt.Sprint(s.Ref(), " ", signal.Time.UnixMilli()), event)
}
