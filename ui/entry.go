package ui

import (
	"time"

	"charm.land/lipgloss/v2"

	"agentwall/model"
	"agentwall/proc/units"
)

// entry is a row with what only the dashboard knows about it. A line of the list and a tile are each drawn from an entry.
type entry struct {
	*model.Session
	selected, marked bool
	// compact is set where the owner's status has no place of its own.
	compact bool
	// recent is set in the list of conversations that are over.
	recent bool
	// since is when the row's state began, or when its host became unreachable.
	since, now time.Time
	cpuSeries  []float64
}

func (e entry) name() string { return textIf(e.Has(model.Pinned), "^") + e.Name }

func (e entry) state() string {
	switch {
	case e.Has(model.Unreachable):
		return "last seen"
	case e.Trouble() != "":
		return e.StateWord()
	case e.compact && (e.State == model.Unknown || e.State == model.Ended):
		return e.Status.Label()
	case e.Lock && e.State != model.Suspended:
		return "-"
	}
	return string(e.State)
}

func (e entry) stateStyle() lipgloss.Style {
	if e.Trouble() != "" && e.State != model.Down {
		return troubleStyle(e.Trouble())
	}
	return stateStyle(e.State)
}

func (e entry) age() string {
	if e.since.IsZero() {
		return "-"
	}
	return units.Span(e.now.Sub(e.since))
}

// note is the last column. For a row on an unreachable host, it speaks in the past tense.
func (e entry) note() string {
	if e.recent {
		return e.LastPrompt
	}
	if e.Has(model.Unreachable) {
		return "unreachable, was " + lastState(*e.Session)
	}
	return e.Note(e.now)
}

func (e entry) memory() string {
	if e.RSS == 0 {
		return ""
	}
	return units.Size(e.RSS)
}

func (e entry) contextStyle() lipgloss.Style {
	if fourFifthsFull := e.Window > 0 && e.Tokens*5 >= e.Window*4; fourFifthsFull {
		return caution
	}
	return plain
}

func lastState(row model.Session) string {
	if row.Lock || row.State == model.Unknown {
		return row.Status.Label()
	}
	return row.StateWord()
}
