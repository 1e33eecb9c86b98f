package ui

import (
	"slices"
	"strings"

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

// listFooter offers the keys that apply to the selected row. On a narrow screen they are dropped from the right, but help stays.
func listFooter(s situation, cells int) string {
	var offers []string
	if s.filter != "" {
		offers = append(offers, caution.Render("/"+clip(s.filter, 16)))
	}
	if s.marks > 0 {
		offers = append(offers, caution.Render(units.Count(s.marks, "mark")))
	}
	// For a row on an unreachable host, offer only read-only keys.
	mayAct := !s.readOnly && !s.row.Has(model.Unreachable)
	for _, b := range bindings() {
		if !s.hasRow || b.offer == nil || b.acts && !mayAct {
			continue
		}
		if word := b.offer(s); word != "" {
			offers = append(offers, hint(b.shown, word))
		}
	}
	for ; ; offers = offers[:len(offers)-1] {
		line := strings.Join(append(slices.Clone(offers), hint("?", "help")), "  ")
		if withQuit := line + "  " + hint("q", "quit"); width(withQuit) <= cells {
			return withQuit
		}
		if width(line) <= cells || len(offers) == 0 {
			return line
		}
	}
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
	case s.row.Status != model.Live:
		return "why"
	}
	return "details"
}

func offerWall(s situation) string {
	if s.onWall {
		return "list"
	}
	return textIf(s.row.Pane != nil, "wall")
}

func offerJump(s situation) string {
	return textIf(s.row.Pane != nil && !s.row.Has(model.Unreachable), "jump")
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
