package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Note is the one thing to know about a row now, in a few words.
func (s Session) Note(now time.Time) string {
	var notes []string
	if s.Has(Duplicate) {
		notes = append(notes, fmt.Sprintf("%d owners", s.ownerCount()))
	}
	if s.Has(Orphan) {
		notes = append(notes, "orphan")
	}
	if s.Has(Runaway) && s.StateWord() != string(Runaway) {
		notes = append(notes, "runaway")
	}
	if left := s.Leftovers(); len(left) > 0 {
		note := fmt.Sprintf("%d left", len(left))
		for _, m := range left {
			if len(m.Ports) > 0 {
				note += fmt.Sprintf(", :%d", m.Ports[0])
				break
			}
		}
		notes = append(notes, note)
	}
	const shared = "shared checkout"
	// A question or a cause goes first, since the end of a note is often cut off.
	sharedGoesLast := s.State == Waiting || s.Trouble() != ""
	if len(s.SharesCheckout) > 0 && !sharedGoesLast {
		notes = append(notes, shared)
	}
	switch {
	case s.Status == Live && s.InTrouble():
		notes = append(notes, s.Resets(now), s.Cause)
	case s.Has(Finished) && s.LastReply != "":
		notes = append(notes, `"`+s.LastReply+`"`)
	case s.Status == Live && s.Lock:
		notes = append(notes, s.holder())
	case s.Status == Live:
		notes = append(notes, s.Doing)
	case s.Status == Stale:
		notes = append(notes, cmp.Or(s.Cause, s.Reason))
	case s.Has(Expired):
		notes = append(notes, "expired", s.Reason)
	default:
		notes = append(notes, s.Reason)
	}
	if len(s.SharesCheckout) > 0 && sharedGoesLast {
		notes = append(notes, shared)
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), ", ")
}

// Resets says when a limit ends, in local time, or is "" if that is not known. A time over 20 hours off has its day.
func (s Session) Resets(now time.Time) string {
	switch at := s.ResetsAt.Local(); {
	case s.ResetsAt.IsZero():
		return ""
	case at.Sub(now).Abs() > 20*time.Hour:
		return at.Format("resets Jan 2 at 15:04")
	default:
		return at.Format("resets at 15:04")
	}
}

func (s Session) ownerCount() int {
	pids := map[int]bool{}
	for _, c := range s.Claims {
		if c.Status == Live {
			pids[c.PID] = true
		}
	}
	return len(pids)
}

func (s Session) holder() string {
	for _, m := range s.Processes {
		if m.Owner {
			return fmt.Sprintf("pid %d %s", m.PID, m.Name)
		}
	}
	return s.Reason
}

// ContextUse is how full the context window is, as "61%", or "" if that is not known.
func (s Session) ContextUse() string {
	switch {
	case s.Tokens == 0:
		return ""
	case s.Window == 0:
		return fmt.Sprintf("%dk", (s.Tokens+500)/1000)
	}
	return fmt.Sprintf("%d%%", (100*s.Tokens+s.Window/2)/s.Window)
}
