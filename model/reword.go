package model

import (
	"cmp"
	"slices"
	"strings"

	"agentwall/proc/redact"
)

// Reworded returns a copy of the event with each of its sessions changed. Where the message quotes a session, it changes too.
func (e Event) Reworded(change func(EventSession) EventSession) Event {
	var changes [][2]string
	e.Sessions = slices.Clone(e.Sessions)
	for i, was := range e.Sessions {
		is := change(was)
		e.Sessions[i] = is
		for _, pair := range [...][2]string{{was.Name, is.Name}, {was.Doing, is.Doing}, {was.Cause, is.Cause}} {
			if pair[0] != pair[1] {
				changes = append(changes, pair)
			}
		}
	}
	if len(changes) == 0 {
		return e
	}
	// One text may start with another, so the longest is tried first.
	slices.SortFunc(changes, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var pairs []string
	for _, pair := range changes {
		pairs = append(pairs, pair[:]...)
	}
	e.Message = strings.NewReplacer(pairs...).Replace(e.Message)
	return e
}

// Masked masks an event again, as the release that stored or sent it may have known fewer kinds of secret.
func (e Event) Masked() Event {
	if e.Refused != nil {
		e.Refused, e.Message = e.Refused.Masked(), redact.Text(e.Message)
	}
	return e.Reworded(func(s EventSession) EventSession {
		s.Name, s.Doing, s.Cause = redact.Text(s.Name), redact.Text(s.Doing), redact.Text(s.Cause)
		s.Project, s.Branch, s.Pane = redact.Text(s.Project), redact.Text(s.Branch), redact.Text(s.Pane)
		return s
	})
}
