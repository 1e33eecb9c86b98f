package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// fetchedMsg brings what the details need besides the snapshot.
type fetchedMsg struct {
	refs    []string
	screens map[string][]string
	events  []model.Event
	// withEvents is false where the history was not asked for.
	withEvents bool
}

// inView are the rows whose pane can be seen now. No other is captured.
func (d *dashboard) inView() (rows []model.Session, events bool) {
	row, ok := d.list.selected()
	body := d.height - 3
	details := d.page == listPage && ok && d.listHeight(body) < body
	if details && row.Pane != nil {
		rows = append(rows, row)
	}
	return rows, details || d.page == eventsPage
}

func refsOf(rows []model.Session) []string {
	var refs []string
	for _, row := range rows {
		refs = append(refs, row.Ref())
	}
	return refs
}

func (d *dashboard) fetch() tea.Cmd {
	rows, events := d.inView()
	if d.fetching || len(rows) == 0 && !events {
		return nil
	}
	d.fetching = true
	return func() tea.Msg {
		msg := fetchedMsg{refs: refsOf(rows), screens: map[string][]string{}, withEvents: events}
		for _, row := range rows {
			// A pane that has closed just shows nothing.
			msg.screens[row.Ref()], _ = d.backend.Screen(row)
		}
		if events {
			msg.events = d.backend.Events()
		}
		return msg
	}
}

func (d *dashboard) fetched(msg fetchedMsg) tea.Cmd {
	d.fetching, d.screens = false, msg.screens
	if msg.withEvents {
		d.events = msg.events
	}
	if rows, events := d.inView(); !slices.Equal(refsOf(rows), msg.refs) || events && !msg.withEvents {
		return d.fetch()
	}
	return nil
}
