package ui

import (
	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// farEnd is a step that reaches the end of any list.
const farEnd = 1 << 30

func (d *dashboard) tell(style textStyle, text string) { d.banner.tell(style, text, d.clock()) }

// move scrolls the open page, or else moves the cursor.
func (d *dashboard) move(step int) {
	if d.pager.page != listPage {
		d.pager.scroll.by(step)
		return
	}
	d.list.moveTo(d.list.index() + step)
	d.details.scroll.toTop()
}

func (d *dashboard) moveDown(lines int) {
	if d.onWall() {
		lines *= gridFor(len(d.list.rows), d.size).across
	}
	d.move(lines)
}

func (d *dashboard) moveRight(tiles int) {
	if d.onWall() {
		d.move(tiles)
	}
}

// turnPage scrolls the details while they are open, and otherwise whatever fills the screen.
func (d *dashboard) turnPage(direction int) {
	switch step := direction * max(1, d.size.height/2); {
	case d.onWall():
		g := gridFor(len(d.list.rows), d.bodySize(d.bannerLines()))
		d.move(direction * g.across * g.down)
	case d.details.open && d.pager.page == listPage:
		d.details.scroll.by(step)
	default:
		d.move(step)
	}
}

func (d *dashboard) next() {
	d.leaveRecent()
	d.pager.scroll.toTop()
	d.details.scroll.toTop()
	if !d.list.moveToNextInNeed(d.snapshot.Time.Time) {
		d.tell(good, "nothing needs you")
	}
}

func (d *dashboard) showPage(to page) {
	d.pager = pager{page: to}
	d.details.scroll.toTop()
}

func (d *dashboard) togglePage(to page) {
	if d.pager.page == to {
		to = listPage
	}
	d.showPage(to)
}

func (d *dashboard) toggleDetails() {
	d.details.open = !d.details.open || d.pager.page != listPage
	d.showPage(listPage)
}

func (d *dashboard) toggleWall() {
	d.leaveRecent()
	d.wall.on = !d.onWall()
	d.details.open = false
	d.showPage(listPage)
	d.arrange()
}

func (d *dashboard) toggleFold() {
	d.list.unfolded = !d.list.unfolded
	d.arrange()
}

// rearrange follows a change of order or grouping, and announces it.
func (d *dashboard) rearrange(announcement string) {
	d.arrange()
	d.tell(faint, announcement)
}

// back closes or clears one thing, starting with what lies on top.
func (d *dashboard) back() {
	switch {
	case d.pager.page != listPage:
	case d.details.open:
		d.details.open = false
	case len(d.list.marks) > 0:
		clear(d.list.marks)
	case d.recent.on && d.filter.text() == "":
		d.leaveRecent()
	case d.wall.on && d.filter.text() == "":
		d.toggleWall()
	default:
		d.filter.clear()
		d.arrange()
	}
	d.banner.clearNotice()
	d.showPage(listPage)
}

// leave closes the open page, or else quits.
func (d *dashboard) leave() tea.Cmd {
	if d.pager.page != listPage {
		d.showPage(listPage)
		return nil
	}
	return d.terminal.quit()
}

func (d *dashboard) refresh() tea.Cmd {
	return func() tea.Msg {
		d.backend.Refresh()
		return nil
	}
}

func (d *dashboard) startFilter() tea.Cmd {
	d.pager = pager{page: listPage}
	return d.filter.start()
}

// pressInFilter lets the arrows move the cursor while the filter is being typed.
func (d *dashboard) pressInFilter(msg tea.KeyPressMsg) tea.Cmd {
	switch msg.String() {
	case "down":
		d.move(1)
	case "up":
		d.move(-1)
	default:
		return d.editFilter(msg)
	}
	d.arrange()
	return d.fetch()
}

func (d *dashboard) editFilter(msg tea.Msg) tea.Cmd {
	cmd := d.filter.edit(msg)
	d.arrange()
	return tea.Batch(cmd, d.fetch())
}

type jumpedMsg struct {
	name string
	// attach is set if the pane has to be shown in this terminal.
	attach *proc.Command
	err    error
}

func (d *dashboard) jump() tea.Cmd {
	row, hasRow := d.list.selected()
	if !hasRow || d.pager.page != listPage {
		return nil
	}
	if row.Status.Gone() {
		canResume := !d.options.ReadOnly && available(model.Resume, row)
		d.tell(caution, row.Name+" is not running"+textIf(canResume, ": R resumes it"))
		return nil
	}
	see := d.seeing(row)
	return func() tea.Msg {
		attach, err := d.backend.Jump(row)
		if err == nil {
			see()
		}
		return jumpedMsg{row.Name, attach, err}
	}
}

func (d *dashboard) jumped(msg jumpedMsg) tea.Cmd {
	switch {
	case msg.err != nil:
		d.tell(caution, "cannot jump to "+msg.name+": "+safetext.Clean(msg.err.Error()))
	case msg.attach != nil:
		return d.terminal.attach(*msg.attach, func(err error) tea.Msg { return jumpedMsg{name: msg.name, err: err} })
	case d.options.ExitOnJump:
		return d.leave()
	}
	return nil
}
