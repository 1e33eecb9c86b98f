package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// dashboard is the one Bubble Tea model. It routes each message to the parts of the screen, and no part refers back to it.
type dashboard struct {
	backend Backend
	options Options
	feed    model.Latest
	clock   func() time.Time

	size     size
	snapshot model.Snapshot
	loaded   bool

	banner   banner
	list     list
	details  details
	wall     wall
	pager    pager
	filter   filter
	composer composer
	// dialog is nil while none is open.
	dialog *dialog

	panes    paneCache
	history  eventCache
	recent   recent
	jobs     jobs
	terminal terminal

	preferences preferences
	overdue     overdue

	// frame is the finished screen. Update draws it, and View only returns it.
	frame string
}

func newDashboard(ctx context.Context, backend Backend, options Options) *dashboard {
	return &dashboard{
		backend: backend, options: options, feed: model.NewLatest(), clock: time.Now,
		list: newList(), filter: newFilter(), panes: paneCache{}, jobs: jobs{ctx: ctx, backend: backend, rescue: func() {}},
	}
}

// Init implements tea.Model.
func (d *dashboard) Init() tea.Cmd { return tea.Batch(d.nextSnapshot, nextHangCheck()) }

func (d *dashboard) nextSnapshot() tea.Msg { return <-d.feed }

// Update implements tea.Model.
func (d *dashboard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	// Nearly every read of a pane or of the history finds what is on the screen already, and then nothing is drawn.
	changed := true
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.size = size{msg.Width, msg.Height}
		cmd = d.fetch()
	case model.Snapshot:
		charts := d.followSpending(msg)
		d.snapshot, d.loaded = msg, true
		d.overdue.check(d.options, 0)
		d.list.observe(msg)
		d.arrange()
		cmd = tea.Batch(d.nextSnapshot, d.fetch(), d.recent.refresh(d.backend, d.clock()), charts)
	case tea.KeyPressMsg:
		cmd = d.press(msg)
		cmd = tea.Batch(cmd, d.seeOpenDetails())
	case tea.PasteMsg:
		if d.filter.editing() {
			cmd = d.editFilter(msg)
		} else if d.composer.isOpen() {
			d.composer.edit(msg)
		}
	case plannedMsg:
		cmd = d.planned(msg)
	case appliedMsg:
		d.applied(msg.job)
	case jumpedMsg:
		cmd = d.jumped(msg)
	case hangCheckMsg:
		changed, cmd = d.overdue.check(d.options, hangCheckEvery), nextHangCheck()
	case continuedMsg:
		d.terminal.suspended = false
	case paneMsg:
		changed = msg.pane.store(msg.read)
	case reportMsg:
		msg.report.store(msg.layout)
	case recentMsg:
		d.recent.store(msg)
		d.arrange()
	case eventsMsg:
		changed = d.history.store(msg)
	}
	if changed {
		d.frame = d.draw()
	}
	return d, cmd
}

// View implements tea.Model. It changes nothing.
func (d *dashboard) View() tea.View { return tea.NewView(d.frame) }

// press gives a key to the dialog, the composer, the filter or the key table, whichever has the focus.
func (d *dashboard) press(msg tea.KeyPressMsg) tea.Cmd {
	d.jobs.keySinceStart, d.list.awaited = true, ""
	switch key := msg.String(); {
	case key == "ctrl+c":
		return d.terminal.quit()
	case key == "ctrl+z":
		return d.terminal.suspend()
	case d.dialog != nil:
		return d.answerDialog(key)
	case d.composer.isOpen():
		return d.pressInComposer(msg)
	case d.filter.editing():
		return d.pressInFilter(msg)
	case d.pager.report != nil:
		return d.pressInReport(key)
	default:
		return d.runBinding(key)
	}
}

// arrange rebuilds the list. While a dialog is open, the rows keep their places.
func (d *dashboard) arrange() {
	source := d.snapshot
	if d.recent.on {
		source.Sessions = d.recent.rows(d.snapshot)
	}
	d.list.arrange(source, criteria{filter: d.filter.text(), agentsOnly: d.wall.on, recent: d.recent.on}, d.dialog != nil || d.composer.isOpen())
}

// fetch starts reading the panes and events that are in view. No other pane is captured.
func (d *dashboard) fetch() tea.Cmd {
	var rows []model.Session
	wantEvents := d.pager.page == eventsPage
	row, hasRow := d.list.selected()
	switch body := d.bodySize(d.bannerLines()); {
	case d.onWall():
		rows = d.wall.rowsInView(&d.list, body)
	case d.pager.page == listPage && hasRow && d.listHeight(body.height) < body.height:
		rows, wantEvents = []model.Session{row}, true
	}
	reads := d.panes.refresh(d.backend, rows, d.clock())
	if wantEvents {
		reads = append(reads, d.history.refresh(d.backend, d.clock()))
	}
	return tea.Batch(reads...)
}
