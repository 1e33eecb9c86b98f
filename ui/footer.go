package ui

import (
	"slices"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/proc/units"
)

// situation is all that decides which keys the footer offers.
type situation struct {
	// row is the selected row, if hasRow is set.
	row    model.Session
	hasRow bool
	filter string
	marks  int

	readOnly, detailsOpen, onWall, onRecent bool
	otherNeedsPerson, massDeath             bool
}

func hint(key, word string) string { return bold.Render(key) + " " + faint.Render(word) }

// answerKeys lead the footer, since a waiting agent does nothing until it is answered.
var answerKeys = []string{"a", "D"}

// keptLongest has the keys that a short footer holds on to, the most useful first. Any other key is dropped before these.
var keptLongest = slices.Concat(answerKeys, []string{"R", "space", "enter", "A", "x", "n", "t", "i", "c", "f", "/", "m", "d", "X", "w"})

// offer is a hint in the footer.
type offer struct {
	text string
	// rank is its place in keptLongest.
	rank int
}

// listFooter offers the keys that apply to the selected row. On a narrow screen the least useful are dropped, but help stays.
func listFooter(s situation, cells int) string {
	offers := offersIn(s)
	for dropped := false; ; dropped = true {
		var line string
		for _, o := range offers {
			line += o.text + "  "
		}
		line += hint("?", "help")
		if withQuit := line + "  " + hint("q", "quit"); !dropped && width(withQuit) <= cells {
			return withQuit
		}
		if width(line) <= cells || len(offers) == 0 {
			return line
		}
		least := slices.Index(offers, slices.MaxFunc(offers, func(a, b offer) int { return a.rank - b.rank }))
		offers = slices.Delete(offers, least, least+1)
	}
}

func offersIn(s situation) []offer {
	// What narrows the list or widens an action outranks every key.
	var reminders, answers, others []offer
	if s.filter != "" {
		reminders = append(reminders, offer{caution.Render("/" + clip(s.filter, 16)), -1})
	}
	if s.marks > 0 {
		reminders = append(reminders, offer{caution.Render(units.Count(s.marks, "mark")), -2})
	}
	// For a row on an unreachable host, offer only read-only keys.
	mayAct := !s.readOnly && !s.row.Has(model.Unreachable)
	for _, b := range bindings() {
		if !s.hasRow || b.offer == nil || b.acts && !mayAct {
			continue
		}
		word, rank := b.offer(s), slices.Index(keptLongest, b.shown)
		if rank < 0 {
			rank = len(keptLongest)
		}
		switch {
		case word == "":
		case slices.Contains(answerKeys, b.shown):
			answers = append(answers, offer{hint(b.shown, word), rank})
		default:
			others = append(others, offer{hint(b.shown, word), rank})
		}
	}
	return slices.Concat(reminders, answers, others)
}

// available asks the core. A row with a guessed session id is judged as that session, which the dialog offers to choose.
func available(action model.Action, row model.Session) bool {
	if likelySession(row) != "" {
		row.SessionID = row.LikelySessionID
	}
	return act.Available(action, row) == nil
}

// offerStop says so if only leftovers would be stopped.
func offerStop(s situation) string {
	return textIf(available(model.Stop, s.row), "stop"+textIf(s.row.Status != model.Live, " leftovers"))
}

func offerDetails(s situation) string {
	switch {
	case s.detailsOpen:
		return "back"
	case s.row.Status != model.Live && s.row.State != model.Down:
		return "why"
	}
	return "details"
}

func offerWall(s situation) string {
	if s.onWall {
		return "list"
	}
	return textIf(s.row.HasWindow(), "wall")
}

func offerJump(s situation) string {
	return textIf(s.row.HasWindow() && !s.row.Has(model.Unreachable), "jump")
}

func offerDismiss(s situation) string {
	return textIf(!s.onRecent && available(model.Dismiss, s.row), "dismiss")
}

func offerSeen(s situation) string { return textIf(available(act.Seen, s.row), "seen") }

func offerRecent(s situation) string { return textIf(!s.onRecent, "recent") }

func offerNext(s situation) string { return textIf(s.otherNeedsPerson, "next") }

func offerFilter(situation) string { return "filter" }

// offerResumeAll takes room in the footer only after a mass death.
func offerResumeAll(s situation) string {
	return textIf(s.massDeath && s.row.State == model.Down, "all")
}
