package scan

import (
	"slices"

	"agentwall/model"
)

type headline struct {
	// downs changes when another row goes down, and only then is the history read.
	downs int
	event *model.Event
}

func (p *pass) lastMassDeath() *model.Event {
	down := map[string]bool{}
	for id, record := range p.ledger {
		if row := p.rows[id]; row != nil && row.State == model.Down && !row.Folded(p.now) && record.Ending != nil && record.Ending.Logged {
			down[id] = true
		}
	}
	if h := &p.display.headline; h.downs != len(down) {
		h.downs, h.event = len(down), nil
		for _, event := range p.store.Recent() {
			if event.Kind == model.EventMassDeath && slices.ContainsFunc(event.Sessions, func(s model.Subject) bool {
				return down[s.ID] && p.ledger[s.ID].Ending.Time.Equal(s.Time.Time)
			}) {
				h.event = &event
			}
		}
	}
	return p.display.headline.event
}
