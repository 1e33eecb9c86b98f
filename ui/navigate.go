package ui

import (
	tea "charm.land/bubbletea/v2"
)

// farEnd is a step that reaches the end of any list.
const farEnd = 1 << 30

func (d *dashboard) move(step int) {
	if d.page != listPage {
		d.scroll += step
		return
	}
	d.list.moveTo(d.list.index() + step)
	d.scroll = 0
}

// turnPage scrolls the details while they are open, and otherwise whatever fills the screen.
func (d *dashboard) turnPage(direction int) {
	switch step := direction * max(1, d.height/2); {
	case d.onWall():
		g := d.grid(d.bodyHeight())
		d.move(direction * g.across * g.down)
	case d.expanded && d.page == listPage:
		d.scroll += step
	default:
		d.move(step)
	}
}

func (d *dashboard) next() {
	if d.scroll = 0; !d.list.nextNeeding(d.now()) {
		d.tell(good, "nothing needs you")
	}
}

func (d *dashboard) toggleDetails() {
	d.expanded, d.page, d.scroll = !d.expanded || d.page != listPage, listPage, 0
}

func (d *dashboard) togglePage(to page) {
	if d.page == to {
		to = listPage
	}
	d.page, d.scroll = to, 0
}

func (d *dashboard) toggleFold() {
	d.list.unfolded = !d.list.unfolded
	d.arrange()
}

func (d *dashboard) nextOrder() {
	d.list.order = (d.list.order + 1) % len(orders)
	d.arrange()
	d.tell(faint, "sorted by "+orders[d.list.order].name)
}

// back undoes one thing, the latest kind first.
func (d *dashboard) back() {
	switch d.notice, d.scroll = (notice{}), 0; {
	case d.page != listPage:
		d.page = listPage
	case d.expanded:
		d.expanded = false
	case len(d.list.marks) > 0:
		clear(d.list.marks)
	case d.list.tiled && d.filter.Value() == "":
		d.toggleWall()
	default:
		d.filter.Reset()
		d.arrange()
	}
}

func (d *dashboard) leave() tea.Cmd {
	if d.page != listPage {
		d.page = listPage
		return nil
	}
	d.quit = true
	return tea.Quit
}

func (d *dashboard) refresh() tea.Cmd {
	return func() tea.Msg {
		d.backend.Refresh()
		return nil
	}
}

func (d *dashboard) startFilter() tea.Cmd {
	if d.page != listPage {
		d.page = listPage
	}
	return d.filter.Focus()
}

func (d *dashboard) editFilter(msg tea.KeyPressMsg) tea.Cmd {
	switch msg.String() {
	case "esc":
		d.filter.Reset()
		d.filter.Blur()
	case "enter":
		d.filter.Blur()
	case "down":
		d.move(1)
	case "up":
		d.move(-1)
	default:
		return d.typeFilter(msg)
	}
	d.arrange()
	return d.fetch()
}

func (d *dashboard) typeFilter(msg tea.Msg) (cmd tea.Cmd) {
	d.filter, cmd = d.filter.Update(msg)
	d.arrange()
	return tea.Batch(cmd, d.fetch())
}
