package ui

import (
	"slices"

	"charm.land/lipgloss/v2"

	"agentwall/model"
)

// shownEvents bounds the events page. `agentwall log` has them all.
const shownEvents = 300

func (d *dashboard) eventPage() []string {
	var lines []string
	for i, peer := range d.unheard() {
		if i == 0 {
			lines = append(lines, rule(bold.Render("Unreachable"), d.width))
		}
		lines = append(lines, hang(caution.Render(" ~ "), peer.Via+" is "+d.silence(peer), d.width)...)
	}
	if problems := d.problems(); len(problems) > 0 {
		lines = append(lines, rule(bold.Render("Problems"), d.width))
		for _, problem := range problems {
			lines = append(lines, hang(caution.Render(" ! "), problem.String(), d.width)...)
		}
	}
	lines = append(lines, rule(bold.Render("Events")+faint.Render(", newest first"), d.width))
	if len(d.events) == 0 {
		return append(lines, faint.Render(" Nothing has happened yet."))
	}
	events, cells := d.events[max(0, len(d.events)-shownEvents):], 0
	for _, event := range events {
		cells = max(cells, len(stamp(event.Time.Time, d.now())))
	}
	for _, event := range slices.Backward(events) {
		lead := " " + faint.Render(fitRight(stamp(event.Time.Time, d.now()), cells)) + " "
		if d.width >= narrow {
			lead += eventStyle(event).Render(fit(string(event.Kind), 11))
		}
		lines = append(lines, hang(lead, event.Message, d.width)...)
	}
	return lines
}

func eventStyle(event model.Event) lipgloss.Style {
	switch {
	case event.Kind == model.EventStart:
		return good
	case event.Kind == model.EventEnd:
		return faint
	case event.Outcome == model.Done:
		return active
	}
	return bad
}
