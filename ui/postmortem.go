package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// enter explains a death, and otherwise jumps to the selected row.
func (d *dashboard) enter() tea.Cmd {
	row, hasRow := d.list.selected()
	switch {
	case d.pager.page != listPage:
		return nil
	case !hasRow && d.snapshot.Headline != nil:
		return d.showMassDeath()
	case hasRow && row.State == model.Down:
		return d.showPostmortem(row, "What happened to "+row.Name, model.Death{Via: row.Via, ID: row.ID})
	}
	return d.jump()
}

func offerEnter(s situation) string {
	if s.row.State == model.Down && !s.row.Has(model.Unreachable) {
		return "why"
	}
	return offerJump(s)
}

// diedIn reports that a row is down, and is one of the sessions of a mass death.
func diedIn(massDeath *model.Event, row model.Session) bool {
	isRow := func(s model.EventSession) bool { return s.Ref() == row.Ref() }
	return massDeath != nil && row.State == model.Down && slices.ContainsFunc(massDeath.Sessions, isRow)
}

// massDeathKey is the key that opens the banner's postmortem from where the cursor is.
func (d *dashboard) massDeathKey() string {
	if row, hasRow := d.list.selected(); d.pager.page == listPage && (!hasRow || diedIn(d.snapshot.Headline, row)) {
		return "enter"
	}
	return "!"
}

// showMassDeath opens the postmortem of the banner's mass death. R is then for the first of its sessions that is still down.
func (d *dashboard) showMassDeath() tea.Cmd {
	at := slices.IndexFunc(d.snapshot.Sessions, func(row model.Session) bool { return diedIn(d.snapshot.Headline, row) })
	if at < 0 {
		d.tell(faint, "no session is down from a mass death")
		return nil
	}
	row := d.snapshot.Sessions[at]
	return d.showPostmortem(row, "What happened", model.Death{Via: row.Via, ID: row.ID, Mass: true})
}

func (d *dashboard) showPostmortem(row model.Session, title string, death model.Death) tea.Cmd {
	backend := d.backend
	return d.openReport(postmortemPage, &report{title: title, about: row, read: func() (layout, error) {
		postmortem, err := backend.Postmortem(death)
		return func(cells int) []string { return postmortemLines(postmortem, cells) }, err
	}})
}

func postmortemLines(postmortem model.Postmortem, cells int) (lines []string) {
	for _, p := range postmortemParagraphs(postmortem, true) {
		lines = append(lines, styled(p.style, hang(" "+p.lead, p.text, cells))...)
	}
	return lines
}

// resumeFromPostmortem plans for the page's own row, or for all that are down beside it. The cursor and the marks play no part.
func (d *dashboard) resumeFromPostmortem(all bool) tea.Cmd {
	row := d.pager.report.about
	d.showPage(listPage)
	if all {
		return d.plan(model.Request{Action: model.Resume, All: true, Detach: true, Via: row.Via})
	}
	planning := d.plan(model.Request{Action: model.Resume, Targets: []string{row.Ref()}, Detach: d.options.Detach})
	d.dialog.likely = likelySession(row)
	return planning
}

// resumeOffers start the footer of a postmortem.
func (d *dashboard) resumeOffers() string {
	row := d.pager.report.about
	if d.pager.page != postmortemPage || d.options.ReadOnly || row.Has(model.Unreachable) {
		return ""
	}
	const otherHints = 48
	one := hint("R", "resume"+textIf(d.size.width >= narrow, " "+clip(row.Name, d.size.width-otherHints))) + "  "
	return textIf(available(model.Resume, row), one) + hint("A", "resume all") + "  "
}
