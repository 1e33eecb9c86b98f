package ui

import (
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc/redact"
)

// reread is the least time between two reads of one thing, however fast keys and snapshots come.
const reread = 400 * time.Millisecond

// reading paces the reads of one thing, so that slow ones do not pile up.
type reading struct {
	at      time.Time
	pending bool
}

func (r *reading) begin(now time.Time) bool {
	if r.pending || now.Sub(r.at) < reread {
		return false
	}
	r.at, r.pending = now, true
	return true
}

// screen is what a row's pane last showed.
type screen struct {
	reading
	lines []string
}

type screenMsg struct {
	screen *screen
	lines  []string
}

type eventsMsg []model.Event

func (d *dashboard) screenOf(row model.Session) []string {
	if s := d.screens[row.Ref()]; s != nil && row.Pane != nil {
		return s.lines
	}
	return nil
}

// inView are the rows whose pane can be seen now. No other is captured.
func (d *dashboard) inView() (rows []model.Session, events bool) {
	row, ok := d.list.selected()
	switch body := d.bodyHeight(); {
	case d.onWall():
		return d.tilesInView(d.grid(body)), false
	case d.page == listPage && ok && d.listHeight(body) < body:
		return []model.Session{row}, true
	}
	return nil, d.page == eventsPage
}

// fetch reads each screen in a command of its own, so that a slow host holds up no other.
func (d *dashboard) fetch() tea.Cmd {
	rows, events := d.inView()
	var reads []tea.Cmd
	shown := map[string]bool{}
	for _, row := range rows {
		ref := row.Ref()
		if shown[ref] = true; d.screens[ref] == nil {
			d.screens[ref] = &screen{}
		}
		if s := d.screens[ref]; row.Pane != nil && !row.Has(model.Unreachable) && s.begin(d.clock()) {
			reads = append(reads, func() tea.Msg {
				// A pane that has closed just shows nothing.
				lines, _ := d.backend.Screen(row)
				// Another host may run a release that knows fewer kinds of secret.
				return screenMsg{s, redact.Lines(lines)}
			})
		}
	}
	maps.DeleteFunc(d.screens, func(ref string, s *screen) bool { return !shown[ref] && !s.pending })
	if events && d.history.begin(d.clock()) {
		reads = append(reads, func() tea.Msg { return eventsMsg(d.backend.Events()) })
	}
	return tea.Batch(reads...)
}

// changes is false for a read that found what is on the screen already, as nearly all do.
func (d *dashboard) changes(msg tea.Msg) bool {
	switch msg := msg.(type) {
	case screenMsg:
		return !slices.Equal(msg.lines, msg.screen.lines)
	case eventsMsg:
		return !slices.EqualFunc(msg, d.events, func(a, b model.Event) bool { return a.Time.Equal(b.Time.Time) && a.Message == b.Message })
	}
	return true
}
