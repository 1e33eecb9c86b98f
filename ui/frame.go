package ui

import (
	"cmp"
	"slices"
	"strings"

	"agentwall/model"
)

// size is the room for the screen or a part of it, in cells.
type size struct{ width, height int }

// draw shares the screen out among the parts. A part that scrolls brings its position into range as it is drawn.
func (d *dashboard) draw() string {
	if d.size.width == 0 || !d.loaded {
		return clip(d.overdue.notice, d.size.width)
	}
	header, banner := cmp.Or(d.overdue.notice, headerLine(d.snapshot, d.options, d.size.width)), d.bannerLines()
	area := d.bodySize(banner)
	// The body comes before the footer, whose keys depend on whether a dialog fitted.
	body := pad(d.drawBody(area), area.height)
	lines := slices.Concat([]string{header}, banner, body, []string{d.footerLine()})
	for i, line := range lines {
		lines[i] = clip(line, d.size.width)
	}
	frame := strings.Join(lines[max(0, len(lines)-d.size.height):], "\n")
	if d.options.ASCII {
		return toASCII(frame)
	}
	return frame
}

func (d *dashboard) bannerLines() []string {
	snapshot := d.snapshot
	if d.recent.on {
		// The warnings about the sessions of now give way to the list's title, or to what is missing from it.
		snapshot = model.Snapshot{Time: snapshot.Time, Problems: d.recent.snapshot.Problems}
	}
	if d.pager.page == postmortemPage {
		snapshot.Headline = nil
	}
	lines := d.withSpending(d.banner.lines(snapshot, d.jobs.progress(), d.massDeathKey(), d.clock(), d.size))
	if d.recent.on && d.pager.page == listPage && len(lines) == 0 {
		return []string{d.recent.title(d.size.width)}
	}
	// An empty line is kept while there is room, so that a message does not push the list down.
	if hasRoom := d.onWall() || d.size.height > d.list.height()+3; len(lines) == 0 && hasRoom {
		return []string{""}
	}
	return lines
}

// bodySize is what the header, the banner and the footer leave.
func (d *dashboard) bodySize(banner []string) size {
	return size{d.size.width, max(0, d.size.height-len(banner)-2)}
}

func (d *dashboard) onWall() bool { return d.wall.on && d.pager.page == listPage && !d.details.open }

func (d *dashboard) drawBody(area size) []string {
	switch {
	case d.dialog != nil && d.dialog.ready:
		box := d.dialog.draw(area)
		return append(d.drawRows(size{area.width, area.height - len(box)}), box...)
	case d.composer.isOpen():
		box := d.composer.draw(area)
		above := size{area.width, max(0, area.height-len(box))}
		return append(pad(d.drawRowsAndDetails(above), above.height), box...)
	case d.pager.page == listPage && d.recent.on && !d.recent.loaded:
		return nil
	case d.pager.page == spendingPage:
		return d.pager.report.draw(todayLines(d.snapshot, area.width), &d.pager.scroll, area)
	case d.pager.report != nil:
		return d.pager.report.draw(nil, &d.pager.scroll, area)
	case d.pager.page == helpPage:
		return d.pager.draw(helpLines(d.options.ReadOnly, area.width), area.height)
	case d.pager.page == eventsPage:
		return d.pager.draw(eventLines(d.snapshot, d.history.events, area.width), area.height)
	}
	return d.drawRowsAndDetails(area)
}

func (d *dashboard) drawRowsAndDetails(area size) []string {
	row, hasRow := d.list.selected()
	if d.onWall() || !hasRow {
		return d.drawRows(area)
	}
	above := d.listHeight(area.height)
	details := d.details.draw(row, d.snapshot, d.panes.linesOf(row), d.history.events, size{area.width, area.height - above})
	return append(d.drawRows(size{area.width, above}), details...)
}

// drawRows fills an area with the wall or the list.
func (d *dashboard) drawRows(area size) []string {
	if d.onWall() && len(d.list.rows) > 0 && area.height >= 2 {
		return d.wall.draw(&d.list, d.snapshot, d.panes, area)
	}
	return pad(d.list.draw(d.snapshot, area), area.height)
}

// listHeight is the list's share of the body. The details get what the list does not need, or most of it while they are open.
func (d *dashboard) listHeight(body int) int {
	const fewestDetails, tallBody, detailsInTallBody = 6, 36, 12
	needed := d.list.height() + 1
	// The list gives up as much as half of the body, so that the selected row's request is whole.
	row, _ := d.list.selected()
	most := body - min(heightForRequest(row, d.size.width), body/2)
	switch {
	case d.details.open:
		return min(needed, max(2, body/4))
	case body-needed >= fewestDetails:
		return min(most, needed)
	case body >= tallBody:
		return min(most, body-detailsInTallBody)
	case most < body:
		return min(most, needed)
	}
	return body
}

func (d *dashboard) footerLine() string {
	switch {
	case d.dialog != nil:
		return d.dialog.footer()
	case d.composer.isOpen():
		return d.composer.footer()
	case d.filter.editing():
		return d.filter.footer(d.size.width)
	case d.pager.report != nil:
		return d.reportFooter()
	case d.pager.page != listPage:
		return d.pager.footer()
	}
	return listFooter(d.situation(), d.size.width)
}

func (d *dashboard) situation() situation {
	row, hasRow := d.list.selected()
	return situation{
		row: row, hasRow: hasRow, filter: d.filter.text(), marks: len(d.list.marks),
		readOnly: d.options.ReadOnly, detailsOpen: d.details.open, onWall: d.onWall(), onRecent: d.recent.on,
		otherNeedsPerson: d.list.otherNeedsPerson(d.snapshot.Time.Time), massDeath: d.snapshot.Headline != nil,
	}
}
