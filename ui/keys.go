package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// binding is a key with its meaning. The help, the footer and the manual are all made from these.
type binding struct {
	keys []string
	// shown is how the keys are written on the screen.
	shown, help string
	run         func(*dashboard) tea.Cmd
	// offer gives the footer's word for the key, or "" where the key does not apply.
	offer func(situation) string
	// acts marks a key that --read-only turns off.
	acts bool
}

// key starts a binding. The names are Bubble Tea's.
func key(shown, help string, run func(*dashboard) tea.Cmd, names ...string) binding {
	if len(names) == 0 {
		names = []string{shown}
	}
	return binding{keys: names, shown: shown, help: help, run: run}
}

// actionKey binds a key to an action on the marked or selected rows. The footer offers it wherever the core allows the action.
func actionKey(shown, help string, action model.Action) binding {
	run := func(d *dashboard) tea.Cmd { return d.request(action) }
	offer := func(s situation) string { return textIf(available(action, s.row), string(action)) }
	return key(shown, help, run).acting().offered(offer)
}

func (b binding) offered(offer func(situation) string) binding {
	b.offer = offer
	return b
}

func (b binding) acting() binding {
	b.acts = true
	return b
}

// do makes a handler of a change of view, after which other panes may need reading.
func do(change func(*dashboard)) func(*dashboard) tea.Cmd {
	return func(d *dashboard) tea.Cmd {
		change(d)
		return d.fetch()
	}
}

// bindings is the key table, in the order of the help and the footer.
func bindings() []binding {
	return []binding{
		key("j ↓", "move down", do(func(d *dashboard) { d.moveDown(1) }), "j", "down"),
		key("k ↑", "move up", do(func(d *dashboard) { d.moveDown(-1) }), "k", "up"),
		key("h ←", "move left on the wall", do(func(d *dashboard) { d.moveRight(-1) }), "h", "left"),
		key("l →", "move right on the wall", do(func(d *dashboard) { d.moveRight(1) }), "l", "right"),
		key("g", "go to the top", do(func(d *dashboard) { d.move(-farEnd) }), "g", "home"),
		key("G", "go to the bottom", do(func(d *dashboard) { d.move(farEnd) }), "G", "end"),
		key("J PgDn", "scroll down", do(func(d *dashboard) { d.turnPage(1) }), "J", "pgdown"),
		key("K PgUp", "scroll up", do(func(d *dashboard) { d.turnPage(-1) }), "K", "pgup"),
		key("space", "show the details and evidence", do((*dashboard).toggleDetails)).offered(offerDetails),
		key("enter", "jump to it, or see why it died", (*dashboard).enter).offered(offerEnter),
		key("!", "see why several died at once", (*dashboard).showMassDeath),
		key("f", "show the files that it changed", (*dashboard).toggleChanges).offered(offerChanges),
		key("n", "go to the next that needs you", do((*dashboard).next)).offered(offerNext),
		answerKey("a", "approve its request, once", model.Approve),
		answerKey("D", "deny its request", model.Deny),
		actionKey("i", "interrupt its turn", model.Interrupt),
		key("t", "type a prompt and send it", (*dashboard).compose).acting().offered(offerSend),
		actionKey("R", "resume", model.Resume),
		key("A", "resume all that are down", (*dashboard).resumeDown).acting().offered(offerResumeAll),
		actionKey("x", "stop it, or its leftovers", model.Stop).offered(offerStop),
		key("X", "stop one of its processes", (*dashboard).chooseProcess).acting().offered(offerStopProcess),
		actionKey("c", "reap its dead claims", model.Reap),
		key("C", "reap all stale and reused claims", (*dashboard).reapAll).acting(),
		key("u", "undo the last reap or dismissal", (*dashboard).undo).acting(),
		key("p", "pin (^): any exit counts as down", (*dashboard).togglePin).acting(),
		actionKey("d", "dismiss a dead row", model.Dismiss).offered(offerDismiss),
		key("m", "mark a finished turn as seen", (*dashboard).markSeenByHand).acting().offered(offerSeen),
		key("v", "mark (*) for the next action", do(func(d *dashboard) { d.list.toggleMark() })),
		key("V", "mark all, or none", do(func(d *dashboard) { d.list.toggleAllMarks() })),
		key("/", "filter", (*dashboard).startFilter).offered(offerFilter),
		key("w", "show the wall of screens", do((*dashboard).toggleWall)).offered(offerWall),
		key("o", "show recent ones that are over", (*dashboard).toggleRecent).offered(offerRecent),
		key("$", "show spending and quotas", (*dashboard).toggleSpending),
		key("b", "group by project, user or host", (*dashboard).nextGrouping),
		key("s", "sort another way", (*dashboard).nextOrder),
		key("z", "show or fold old dead rows", do((*dashboard).toggleFold)),
		key("e", "show events and problems", do(func(d *dashboard) { d.togglePage(eventsPage) })),
		key("r", "refresh", (*dashboard).refresh),
		key("esc", "go back; clear marks or filter", do((*dashboard).back)),
		key("?", "show this help", do(func(d *dashboard) { d.togglePage(helpPage) })),
		key("q", "quit", (*dashboard).leave),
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

func (d *dashboard) runBinding(name string) tea.Cmd {
	for _, b := range bindings() {
		switch {
		case !slices.Contains(b.keys, name):
		case b.acts && d.options.ReadOnly:
			d.tell(caution, "this dashboard is read-only")
		// The help and the events hide the row that an action would take, so the key only closes them.
		case b.acts && d.pager.page != listPage:
			d.showPage(listPage)
		default:
			return b.run(d)
		}
	}
	return nil
}
