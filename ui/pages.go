package ui

import (
	"slices"

	"charm.land/lipgloss/v2"

	"agentwall/model"
)

// shownEvents bounds the events page. `agentwall log` has them all.
const shownEvents = 300

func (d *dashboard) helpLines() []string {
	const columnWidth = 40
	keys := Keys()
	across := max(1, min(d.width/columnWidth, 3))
	down := (len(keys) + across - 1) / across
	lines := append([]string{rule(bold.Render("Keys"), d.width)}, make([]string, down)...)
	for i, key := range keys {
		lines[1+i%down] += fit(" "+bold.Render(fit(key.Keys, 7))+key.Help, columnWidth)
	}
	lines = append(lines, rule(bold.Render("Signs"), d.width))
	for _, entry := range legend {
		sign, style := glyph(entry.sample)
		lines = append(lines, hang(" "+style.Render(sign)+" ", entry.meaning, d.width)...)
	}
	return append(lines, hang(" "+good.Bold(true).Render(finishedSign)+" ", "finished its work, and you have not looked yet", d.width)...)
}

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
