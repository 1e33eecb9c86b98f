package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// binding is a key with its meaning. The help, the footer and the manual are all made from these.
type binding struct {
	keys []string
	// shown is how the keys are written.
	shown, help string
	run         func(*dashboard) tea.Cmd
	// offer is the footer's word for it on a row, or "" where it does not fit.
	offer func(*dashboard, model.Session) string
	// acts marks a key that --read-only turns off.
	acts bool
}

func do(change func(*dashboard)) func(*dashboard) tea.Cmd {
	return func(d *dashboard) tea.Cmd {
		change(d)
		return d.fetch()
	}
}

func bindings() []binding {
	return []binding{
		{keys: []string{"j", "down"}, shown: "j ↓", help: "move down", run: do(func(d *dashboard) { d.move(d.stride()) })},
		{keys: []string{"k", "up"}, shown: "k ↑", help: "move up", run: do(func(d *dashboard) { d.move(-d.stride()) })},
		{keys: []string{"h", "left"}, shown: "h ←", help: "move left on the wall", run: do(func(d *dashboard) { d.moveAcross(-1) })},
		{keys: []string{"l", "right"}, shown: "l →", help: "move right on the wall", run: do(func(d *dashboard) { d.moveAcross(1) })},
		{keys: []string{"g", "home"}, shown: "g", help: "go to the top", run: do(func(d *dashboard) { d.move(-farEnd) })},
		{keys: []string{"G", "end"}, shown: "G", help: "go to the bottom", run: do(func(d *dashboard) { d.move(farEnd) })},
		{keys: []string{"J", "pgdown"}, shown: "J PgDn", help: "scroll down", run: do(func(d *dashboard) { d.turnPage(1) })},
		{keys: []string{"K", "pgup"}, shown: "K PgUp", help: "scroll up", run: do(func(d *dashboard) { d.turnPage(-1) })},
		{keys: []string{"space"}, shown: "space", help: "show the details and evidence", run: do((*dashboard).toggleDetails), offer: offerDetails},
		{keys: []string{"enter"}, shown: "enter", help: "jump to its tmux pane", run: (*dashboard).jump, offer: when("jump", func(r model.Session) bool { return r.Pane != nil && !r.Has(model.Unreachable) })},
		{keys: []string{"n"}, shown: "n", help: "go to the next that needs you", run: do((*dashboard).next), offer: offerNext},
		{keys: []string{"R"}, shown: "R", help: "resume", acts: true, run: asks(model.Resume), offer: when("resume", resumable)},
		{keys: []string{"A"}, shown: "A", help: "resume all that are down", acts: true, run: (*dashboard).resumeDown, offer: offerResumeAll},
		{keys: []string{"x"}, shown: "x", help: "stop it, or its leftovers", acts: true, run: asks(model.Stop), offer: offerStop},
		{keys: []string{"c"}, shown: "c", help: "reap its dead claims", acts: true, run: asks(model.Reap), offer: when("reap", reapable)},
		{keys: []string{"C"}, shown: "C", help: "reap all stale and reused claims", acts: true, run: (*dashboard).reapAll},
		{keys: []string{"u"}, shown: "u", help: "undo the last reap", acts: true, run: (*dashboard).undo},
		{keys: []string{"p"}, shown: "p", help: "pin (^): any exit counts as down", acts: true, run: (*dashboard).pin},
		{keys: []string{"d"}, shown: "d", help: "dismiss a dead row", acts: true, run: asks(model.Dismiss), offer: when("dismiss", func(r model.Session) bool { return r.State == model.Down })},
		{keys: []string{"v"}, shown: "v", help: "mark (*) for the next action", run: do(func(d *dashboard) { d.list.toggleMark() })},
		{keys: []string{"V"}, shown: "V", help: "mark all, or none", run: do(func(d *dashboard) { d.list.toggleAllMarks() })},
		{keys: []string{"/"}, shown: "/", help: "filter", run: (*dashboard).startFilter, offer: when("filter", func(model.Session) bool { return true })},
		{keys: []string{"w"}, shown: "w", help: "show the wall of screens", run: do((*dashboard).toggleWall), offer: offerWall},
		{keys: []string{"b"}, shown: "b", help: "group by project, user or host", run: do((*dashboard).nextGrouping)},
		{keys: []string{"s"}, shown: "s", help: "sort another way", run: do((*dashboard).nextOrder)},
		{keys: []string{"z"}, shown: "z", help: "show or fold old dead rows", run: do((*dashboard).toggleFold)},
		{keys: []string{"e"}, shown: "e", help: "show events and problems", run: do(func(d *dashboard) { d.togglePage(eventsPage) })},
		{keys: []string{"r"}, shown: "r", help: "refresh", run: (*dashboard).refresh},
		{keys: []string{"esc"}, shown: "esc", help: "go back; clear marks or filter", run: do((*dashboard).back)},
		{keys: []string{"?"}, shown: "?", help: "show this help", run: do(func(d *dashboard) { d.togglePage(helpPage) })},
		{keys: []string{"q"}, shown: "q", help: "quit", run: (*dashboard).leave},
	}
}

// KeyHelp is a key and what it does.
type KeyHelp struct{ Keys, Help string }

// Keys lists the dashboard's keys, for the manual.
func Keys() []KeyHelp {
	var all []KeyHelp
	for _, b := range bindings() {
		all = append(all, KeyHelp{b.shown, b.help})
	}
	return all
}

func (d *dashboard) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	d.touched, d.list.awaited = true, ""
	switch {
	case key == "ctrl+c":
		d.quit = true
		return tea.Quit
	case key == "ctrl+z":
		d.suspended = true
		return tea.Suspend
	case d.dialog != nil:
		return d.answer(key)
	case d.filter.Focused():
		return d.editFilter(msg)
	}
	for _, b := range bindings() {
		switch {
		case !slices.Contains(b.keys, key):
		case b.acts && d.options.ReadOnly:
			d.tell(caution, "this dashboard is read-only")
		// The row that an action would take cannot be seen from these pages.
		case b.acts && d.page != listPage:
			d.togglePage(d.page)
		default:
			return b.run(d)
		}
	}
	return nil
}
