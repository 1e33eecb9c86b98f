package ui

import (
	"strings"
	"time"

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
	// project is the label of its project, and tag what tells it from rows of the same name.
	project, tag string
}

func (e entry) name() string { return textIf(e.Has(model.Pinned), "^") + e.Name + e.tag }

// cutName keeps the tag, without which two rows would look the same.
func (e entry) cutName(name string, cells int) string {
	tag := clip(e.tag, cells*2/3)
	return clip(strings.TrimSuffix(name, e.tag), cells-width(tag)) + tag
}

// lastSeen stands in for the state of a row whose host is unreachable.
const lastSeen = "last seen"

func (e entry) state() string {
	switch {
	case e.Has(model.Unreachable):
		return lastSeen
	case e.Trouble() != "":
		return e.StateWord()
	case e.compact && (e.State == model.Unknown || e.State == model.Ended):
		return e.Status.Label()
	case e.Lock && e.State != model.Suspended:
		return "-"
	}
	return string(e.State)
}

func (e entry) stateStyle() textStyle {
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

// note is the last column, in fewer words if it would not fit. For a row on an unreachable host, it speaks in the past tense.
func (e entry) note(cells int) string {
	if e.recent {
		return e.LastPrompt
	}
	if e.Has(model.Unreachable) {
		return "unreachable, was " + lastState(*e.Session)
	}
	if note := e.Note(e.now); width(note) <= cells {
		return note
	}
	return e.BriefNote(e.now)
}

func (e entry) noteStyle() textStyle {
	switch {
	case e.Has(model.Unreachable):
		return faint
	case e.recent || e.Trouble() == model.Finished:
		return plain
	case e.NeedsPerson(e.now):
		_, style := glyph(*e.Session)
		return style.Bold(false)
	case e.State == model.Working:
		return plain
	}
	return faint
}

func (e entry) memory() string {
	if e.RSS == 0 {
		return ""
	}
	return units.Size(e.RSS)
}

func (e entry) contextStyle() textStyle {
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
