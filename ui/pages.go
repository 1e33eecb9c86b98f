package ui

import (
	"slices"

	"agentwall/model"
)

// page is what fills the screen between the header and the footer.
type page int

const (
	listPage page = iota
	eventsPage
	helpPage
	changesPage
	postmortemPage
	spendingPage
)

// shownEvents bounds the events page. `agentwall log` has them all.
const shownEvents = 300

// pager shows the help, the events or a report in place of the list.
type pager struct {
	page   page
	scroll scroll
	// report is set on the pages of changes, of a postmortem and of spending.
	report *report
}

func (p *pager) draw(lines []string, height int) []string { return p.scroll.window(lines, height, "J") }

func (*pager) footer() string { return hint("j k", "scroll") + "  " + hint("esc", "back") }

// eventLines are the unreachable peers, the problems and the latest events.
func eventLines(snapshot model.Snapshot, events []model.Event, cells int) []string {
	var lines []string
	now := snapshot.Time.Time
	for i, peer := range unreachablePeers(snapshot) {
		if i == 0 {
			lines = append(lines, rule(bold.Render("Unreachable"), cells))
		}
		lines = append(lines, hang(caution.Render(" ~ "), peer.Via+" is "+outage(peer, now), cells)...)
	}
	if problems := otherProblems(snapshot); len(problems) > 0 {
		lines = append(lines, rule(bold.Render("Problems"), cells))
		for _, problem := range problems {
			lines = append(lines, hang(caution.Render(" ! "), problem.String(), cells)...)
		}
	}
	lines = append(lines, rule(bold.Render("Events")+faint.Render(", newest first"), cells))
	if len(events) == 0 {
		return append(lines, faint.Render(" Nothing has happened yet."))
	}
	events = events[max(0, len(events)-shownEvents):]
	timeWidth := 0
	for _, event := range events {
		timeWidth = max(timeWidth, len(timeOfDay(event.Time.Time, now)))
	}
	for _, event := range slices.Backward(events) {
		lead := " " + faint.Render(fitRight(timeOfDay(event.Time.Time, now), timeWidth)) + " "
		if cells >= narrow {
			lead += eventStyle(event).Render(fit(string(event.Kind), 11))
		}
		lines = append(lines, hang(lead, event.Message, cells)...)
	}
	return lines
}

func eventStyle(event model.Event) textStyle {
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
