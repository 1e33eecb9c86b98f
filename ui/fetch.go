package ui

import (
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc/redact"
)

// minReadInterval is the least time between two reads of one pane or of the history, however fast keys and snapshots come.
const minReadInterval = 400 * time.Millisecond

// throttle spaces out repeated reads, so that slow reads do not pile up.
type throttle struct {
	lastStart time.Time
	pending   bool
}

func (t *throttle) tryStart(now time.Time) bool {
	if t.pending || now.Sub(t.lastStart) < minReadInterval {
		return false
	}
	t.lastStart, t.pending = now, true
	return true
}

// pane is what a row's pane or window last showed.
type pane struct {
	throttle
	lines []string
}

type paneMsg struct {
	pane  *pane
	lines []string
}

func (p *pane) store(lines []string) (changed bool) {
	changed = !slices.Equal(lines, p.lines)
	p.lines, p.pending = lines, false
	return changed
}

// paneCache holds the panes of the rows in view, by each row's Ref.
type paneCache map[string]*pane

func (c paneCache) linesOf(row model.Session) []string {
	if p := c[row.Ref()]; p != nil && row.HasWindow() {
		return p.lines
	}
	return nil
}

// refresh forgets the panes that are out of view. It reads each of the others separately, so that a slow host delays no other.
func (c paneCache) refresh(backend Backend, inView []model.Session, now time.Time) (reads []tea.Cmd) {
	shown := map[string]bool{}
	for _, row := range inView {
		ref := row.Ref()
		shown[ref] = true
		if c[ref] == nil {
			c[ref] = &pane{}
		}
		if p := c[ref]; row.HasWindow() && !row.Has(model.Unreachable) && p.tryStart(now) {
			reads = append(reads, func() tea.Msg {
				// A pane that has closed just shows nothing.
				lines, _ := backend.Screen(row)
				// Another host may run a release that knows fewer kinds of secret.
				return paneMsg{p, redact.Lines(lines)}
			})
		}
	}
	maps.DeleteFunc(c, func(ref string, p *pane) bool { return !shown[ref] && !p.pending })
	return reads
}

// eventCache holds the history as it was last read.
type eventCache struct {
	throttle
	events []model.Event
}

type eventsMsg []model.Event

func (c *eventCache) refresh(backend Backend, now time.Time) tea.Cmd {
	if !c.tryStart(now) {
		return nil
	}
	return func() tea.Msg { return eventsMsg(backend.Events()) }
}

func (c *eventCache) store(events []model.Event) (changed bool) {
	same := func(a, b model.Event) bool { return a.Time.Equal(b.Time.Time) && a.Message == b.Message }
	changed = !slices.EqualFunc(events, c.events, same)
	c.events, c.pending = events, false
	return changed
}
