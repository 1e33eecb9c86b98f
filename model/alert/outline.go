package alert

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc/redact"
)

// outward wraps a route that leads off the machine. Masking cannot know every secret, so whole commands and prompts go
// only if the settings ask for them. It works at the moment of sending, and so covers alerts that were queued earlier.
func outward(whole bool, send func(context.Context, model.Event) error) func(context.Context, model.Event) error {
	return func(ctx context.Context, event model.Event) error {
		event = event.Masked()
		if !whole {
			event = event.Reworded(outline)
			event.Steps = nil
		}
		return send(ctx, event)
	}
}

// outline keeps the least that tells a person which session is meant, and what it was at.
func outline(s model.EventSession) model.EventSession {
	s.Name, s.Doing = redact.Opening(s.Name), outlineDoing(s.Doing)
	// What follows a colon is a program's own words.
	s.Cause, _, _ = strings.Cut(s.Cause, ": ")
	var survivors []model.Member
	for _, m := range s.Survivors {
		// The fields are named one by one, so that a new field is not sent by accident.
		survivors = append(survivors, model.Member{
			Identity: m.Identity, PPID: m.PPID, Name: cmp.Or(redact.Program(m.Name), "a process"), RSS: m.RSS, CPU: m.CPU, Ports: m.Ports,
			Owner: m.Owner, Leftover: m.Leftover, Why: m.Why, Pane: m.Pane, State: m.State,
		})
	}
	s.Survivors = survivors
	return s
}

// fixedPhrases are what a session may be doing that is no command.
var fixedPhrases = []string{"", "permission prompt", "input needed", "dialog open", "sandbox request", "a background command is running"}

func outlineDoing(doing string) string {
	if slices.Contains(fixedPhrases, doing) {
		return doing
	}
	command, asked := strings.CutPrefix(doing, "allow ")
	program := cmp.Or(redact.Program(strings.TrimSuffix(command, "?")), "a command")
	if asked {
		return "allow " + program + "?"
	}
	return program
}
