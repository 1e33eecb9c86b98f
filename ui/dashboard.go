package ui

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// page is what fills the screen between the header and the footer.
type page int

const (
	listPage page = iota
	eventsPage
	helpPage
)

// dashboard is the one Bubble Tea model. Its parts are plain structs.
type dashboard struct {
	ctx     context.Context
	backend Backend
	options Options
	feed    model.Latest
	clock   func() time.Time

	width, height int
	snapshot      model.Snapshot
	loaded, quit  bool
	// touched says that a key was pressed since the last action began, and suspended that the last stop was Ctrl-Z's.
	touched, suspended bool
	// lent is set while another program has the terminal.
	lent atomic.Bool
	// frame is the screen as last drawn, until something changes it.
	frame string

	page page
	// scroll is how far the help, the events or the details are scrolled.
	scroll   int
	list     list
	expanded bool
	filter   textinput.Model
	dialog   *dialog
	notice   notice

	events  []model.Event
	history reading
	screens map[string]*screen
	cpu     map[string][]float64
	cpuAt   time.Time

	running []*job
	// rescue is deferred by our own goroutines, so that a crash in one gives the terminal back first.
	rescue func()
}

func newDashboard(ctx context.Context, backend Backend, options Options) *dashboard {
	filter := textinput.New()
	filter.Prompt = "/"
	filter.SetStyles(textinput.Styles{})
	return &dashboard{
		ctx: ctx, backend: backend, options: options, feed: model.NewLatest(), rescue: func() {}, clock: time.Now,
		list: list{marks: map[string]bool{}}, screens: map[string]*screen{}, filter: filter,
	}
}

// Init implements tea.Model.
func (d *dashboard) Init() tea.Cmd { return d.nextSnapshot }

func (d *dashboard) nextSnapshot() tea.Msg { return <-d.feed }

// Update implements tea.Model.
func (d *dashboard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	if d.changes(msg) {
		d.frame = ""
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.width, d.height = msg.Width, msg.Height
		cmd = d.fetch()
	case model.Snapshot:
		d.take(msg)
		cmd = tea.Batch(d.nextSnapshot, d.fetch())
	case tea.KeyPressMsg:
		cmd = d.press(msg)
		d.noteSeen()
	case tea.PasteMsg:
		if d.filter.Focused() {
			cmd = d.typeFilter(msg)
		}
	case plannedMsg:
		cmd = d.planned(msg)
	case appliedMsg:
		d.applied(msg)
	case jumpedMsg:
		cmd = d.jumped(msg)
	case continuedMsg:
		cmd = d.continued()
	case screenMsg:
		msg.screen.lines, msg.screen.pending = msg.lines, false
	case eventsMsg:
		d.events, d.history.pending = msg, false
	}
	return d, cmd
}

func (d *dashboard) take(snapshot model.Snapshot) {
	d.snapshot, d.loaded = snapshot, true
	d.sampleCPU()
	d.list.finished.observe(snapshot)
	d.arrange()
}

// arrange rebuilds the list. While a dialog is open, the rows keep their places.
func (d *dashboard) arrange() { d.list.arrange(d.snapshot, d.filter.Value(), d.dialog != nil) }

func (d *dashboard) now() time.Time { return d.snapshot.Time.Time }

// View implements tea.Model.
func (d *dashboard) View() tea.View {
	if d.frame == "" {
		d.frame = d.render()
	}
	view := tea.NewView(d.frame)
	view.AltScreen = true
	return view
}

func (d *dashboard) render() string {
	if d.width == 0 || !d.loaded {
		return ""
	}
	room := d.bodyHeight()
	lines := slices.Concat([]string{d.header()}, d.banner(), pad(d.body(room), room), []string{d.footer()})
	for i, line := range lines {
		lines[i] = clip(line, d.width)
	}
	frame := strings.Join(lines[max(0, len(lines)-d.height):], "\n")
	if d.options.ASCII {
		return toASCII(frame)
	}
	return frame
}

// bodyHeight is what the header, the banner and the footer leave.
func (d *dashboard) bodyHeight() int { return max(0, d.height-len(d.banner())-2) }

func (d *dashboard) body(height int) []string {
	if d.dialog != nil && d.dialog.ready {
		box := d.dialog.render(d.width, height)
		if d.onWall() {
			return append(pad(d.wallLines(height-len(box)), height-len(box)), box...)
		}
		return append(pad(d.listLines(height-len(box)), height-len(box)), box...)
	}
	switch d.page {
	case helpPage:
		return d.scrolled(d.helpLines(), height)
	case eventsPage:
		return d.scrolled(d.eventPage(), height)
	default:
		if d.onWall() {
			return d.wallLines(height)
		}
		rows := d.listHeight(height)
		return append(pad(d.listLines(rows), rows), d.detailLines(height-rows)...)
	}
}

// listHeight leaves the rest to the details: whatever the list does not need, or most of the screen when asked.
func (d *dashboard) listHeight(height int) int {
	const fewestDetails = 6
	needs := d.list.height() + 1
	switch _, selected := d.list.selected(); {
	case !selected:
		return height
	case d.expanded:
		return min(needs, max(2, height/4))
	case height-needs >= fewestDetails:
		return needs
	case height >= 36:
		return height - 12
	}
	return height
}

// scrolled shows a window on some lines, and says how many more there are.
func (d *dashboard) scrolled(lines []string, height int) []string {
	return window(lines, &d.scroll, height, "J")
}
