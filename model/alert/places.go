package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

// mostPlaces is how many sessions a text gives the place of.
const mostPlaces = 5

type place struct{ project, branch, pane string }

// places has where each session is, by its Ref.
type places map[string]place

// after returns the places of a snapshot's sessions. One that has died keeps what its row no longer tells.
func (known places) after(snapshot model.Snapshot) places {
	now := make(places, len(snapshot.Sessions))
	for _, row := range snapshot.Sessions {
		p := place{project: row.Project, branch: row.Branch}
		if row.Pane != nil {
			p.pane = row.Pane.Label
		}
		if last := known[row.Ref()]; row.Status != model.Live {
			p = place{cmp.Or(p.project, last.project), cmp.Or(p.branch, last.branch), cmp.Or(p.pane, last.pane)}
		}
		now[row.Ref()] = p
	}
	return now
}

// addTo returns a copy of an alert in which each session has its place.
func (known places) addTo(event model.Event) model.Event {
	shown := func(text string) string { return redact.Text(safetext.Clean(text)) }
	event.Sessions = slices.Clone(event.Sessions)
	for i := range event.Sessions {
		s := &event.Sessions[i]
		p := known[s.Ref()]
		s.Project, s.Branch, s.Pane = shown(p.project), shown(p.branch), shown(p.pane)
	}
	return event
}

// body is an alert as text: its message, and a line for the place of each session.
func body(event model.Event) string {
	var lines []string
	for _, s := range event.Sessions {
		where := placeInWords(s)
		if where == "" {
			continue
		}
		if len(event.Sessions) > 1 {
			where = s.Name + ": " + where
		}
		lines = append(lines, where)
	}
	if rest := len(lines) - mostPlaces; rest > 0 {
		lines = append(lines[:mostPlaces], fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(slices.Insert(lines, 0, event.Message), "\n")
}

func placeInWords(s model.EventSession) string {
	where := s.Project
	if s.Branch != "" {
		where += " on " + s.Branch
	}
	if s.Pane != "" {
		where += ", pane " + s.Pane
	}
	return strings.TrimLeft(where, ", ")
}
