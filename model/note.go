package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/proc/units"
)

// Note is what to know about a row now, in a few words. The end of a note is often cut off, so what matters most is first.
func (s Session) Note(now time.Time) string {
	note := s.note(now, s.leftoverNote(" left running", ", "))
	if len(s.SharesCheckout) == 0 {
		return note
	}
	return strings.TrimPrefix(note+", shared checkout", ", ")
}

// BriefNote is Note for a narrow column. It leaves out the warning of a shared checkout, which the details give.
func (s Session) BriefNote(now time.Time) string { return s.note(now, s.leftoverNote(" left", " ")) }

func (s Session) note(now time.Time, leftovers string) string {
	var notes []string
	if s.Has(Duplicate) {
		notes = append(notes, fmt.Sprintf("open in %d processes", s.ownerCount()))
	}
	if s.Has(Orphan) {
		notes = append(notes, "orphan: launcher died")
	}
	if s.Has(Runaway) && s.StateWord() != string(Runaway) {
		notes = append(notes, "runaway")
	}
	if s.Has(StraySignal) && s.Fence != nil && s.Fence.Last != nil && s.State != Waiting && !s.InTrouble() {
		notes = append(notes, "fence refused "+s.Fence.Last.Brief())
	}
	if s.Lock {
		notes = append(notes, s.blocked())
	}
	switch {
	case s.Status == Live && s.InTrouble():
		notes = append(notes, s.Resets(now), s.Cause, leftovers)
	case s.Status == Live && s.Lock:
		notes = append(notes, leftovers, s.holder())
	case s.Status == Live && s.State == Waiting:
		notes = append(notes, s.activity(), leftovers)
	case s.Status == Live:
		notes = append(notes, leftovers, s.activity())
	case s.Status == Stale:
		notes = append(notes, leftovers, cmp.Or(s.Cause, s.Reason))
	case s.Has(Expired):
		notes = append(notes, leftovers, "expired", s.Reason)
	default:
		notes = append(notes, leftovers, s.Cause, s.Reason)
	}
	if !s.Lock && s.Status.Gone() {
		notes = append(notes, s.blocked())
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), ", ")
}

// blocked says what a row's locks keep from being done. A conversation's own markers are left out, since a resume retires them.
func (s Session) blocked() string {
	for _, c := range s.Claims {
		if c.Blocks != "" && (s.Lock || c.Role == Guard) {
			return "blocks " + c.Blocks
		}
	}
	return ""
}

// leftoverNote counts the leftovers, and names the first port that they hold.
func (s Session) leftoverNote(verb, beforePort string) string {
	left := s.Leftovers()
	if len(left) == 0 {
		return ""
	}
	note := units.Count(len(left), "process") + verb
	if i := slices.IndexFunc(left, func(m Member) bool { return len(m.Ports) > 0 }); i >= 0 {
		note += fmt.Sprintf("%s:%d", beforePort, left[i].Ports[0])
	}
	return note
}

// activity is what a live agent is doing, or else the latest that is known of it. It is never empty.
func (s Session) activity() string {
	switch {
	case s.Has(Finished) && s.LastReply != "":
		return `"` + s.LastReply + `"`
	case s.Doing != "":
		return s.Doing
	case s.State == Suspended:
		return "paused, as by Ctrl-Z"
	case s.State == Waiting:
		return "needs your answer"
	case s.State == Working && s.LastPrompt != "":
		return "thinking: " + s.LastPrompt
	case s.State == Working:
		return "thinking"
	case s.LastReply != "":
		return `"` + s.LastReply + `"`
	case s.LastPrompt != "":
		return "you said: " + s.LastPrompt
	case len(s.LastCalls) > 0:
		return "last ran " + s.LastCalls[len(s.LastCalls)-1]
	case s.State == Idle:
		return "ready for a prompt"
	}
	return s.holder()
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
