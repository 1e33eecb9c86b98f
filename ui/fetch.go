package ui

import (
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc/redact"
	"agentwall/proc/tmux"
)

// minReadInterval is the least time between two reads of one pane or of the history, however fast keys and snapshots come.
const minReadInterval = 400 * time.Millisecond

// maxSilence is the longest that a pane goes unread because it seems silent. A read costs more than a whole scan.
const maxSilence = 30 * time.Second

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
	paneRead
	// settled says that the last read found what the one before it had.
	settled bool
}

// paneRead is one read of a pane: what it found, when it began, and of which tmux pane, if any.
type paneRead struct {
	lines []string
	at    time.Time
	of    tmux.Pane
}

type paneMsg struct {
	pane *pane
	read paneRead
}

func (p *pane) store(read paneRead) (changed bool) {
	changed = !slices.Equal(read.lines, p.lines)
	p.paneRead, p.pending, p.settled = read, false, !changed
	return changed
}

// read is the command that reads the pane again, unless that would find nothing new.
func (p *pane) read(backend Backend, row model.Session, now time.Time) tea.Cmd {
	last, next := p.paneRead, paneRead{at: now}
	if row.Pane != nil {
		next.of = *row.Pane
	}
	mayBeSilent := p.settled && next.of == last.of && now.Sub(last.at) < maxSilence
	return func() tea.Msg {
		if mayBeSilent && last.of.SilentSince(last.at) {
			return paneMsg{p, last}
		}
		// A pane that has closed just shows nothing.
		lines, _ := backend.Screen(row)
		// Another host may run a release that knows fewer kinds of secret.
		next.lines = redact.Lines(lines)
		return paneMsg{p, next}
	}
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
			reads = append(reads, p.read(backend, row, now))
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
