package ui

import (
	"cmp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// NoRecent is said in place of an empty list of recent conversations.
const NoRecent = "No conversation that agentwall has seen is over yet."

// HowItEnded is the ending of a recent conversation in a few words.
func HowItEnded(row model.Session) string { return cmp.Or(row.Cause, string(row.State)) }

// recent holds the conversations that are over. They are read only while the list shows them.
type recent struct {
	throttle
	on, loaded bool
	snapshot   model.Snapshot
	// liveCursor is where the cursor returns to.
	liveCursor string
}

type recentMsg model.Snapshot

// refresh starts a read. That is a scan, so it follows a snapshot and not every key.
func (r *recent) refresh(backend Backend, now time.Time) tea.Cmd {
	if !r.on || !r.tryStart(now) {
		return nil
	}
	return func() tea.Msg { return recentMsg(backend.Recent()) }
}

func (r *recent) store(msg recentMsg) {
	r.snapshot, r.loaded, r.pending = model.Snapshot(msg), true, false
}

// rows takes a row with leftovers from the snapshot of now, which has their memory, CPU and ports.
func (r *recent) rows(now model.Snapshot) []model.Session {
	rows := slices.Clone(r.snapshot.Sessions)
	for i, row := range rows {
		if len(row.Processes) == 0 {
			continue
		}
		if at := slices.IndexFunc(now.Sessions, func(other model.Session) bool { return other.Ref() == row.Ref() }); at >= 0 {
			rows[i] = now.Sessions[at]
		}
	}
	return rows
}

func (r *recent) title(cells int) string {
	return spread(bold.Render("Recent")+faint.Render(": conversations that are over"), hint("o", "back"), cells)
}

// toggleRecent switches the list between the sessions of now and the recent ones.
func (d *dashboard) toggleRecent() tea.Cmd {
	d.recent.on, d.wall.on, d.details.open = !d.recent.on, false, false
	d.showPage(listPage)
	d.list.rows = nil
	if d.recent.on {
		d.recent.liveCursor, d.list.cursor = d.list.cursor, ""
	} else {
		d.list.cursor = d.recent.liveCursor
	}
	clear(d.list.marks)
	d.arrange()
	return tea.Batch(d.recent.refresh(d.backend, d.clock()), d.fetch())
}

// leaveRecent goes back to the sessions of now, if the recent ones are shown.
func (d *dashboard) leaveRecent() {
	if d.recent.on {
		d.toggleRecent()
	}
}
