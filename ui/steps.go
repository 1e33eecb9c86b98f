package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
)

// NothingToDo is the sentence for a plan with no step that acts.
func NothingToDo(plan model.Plan) string {
	if slices.ContainsFunc(plan.Steps, func(s model.Step) bool { return s.Verb == model.Suspect }) {
		return "Nothing will be stopped: a suspect is never signalled."
	}
	return "Nothing to do."
}

// ProcessLines go under a step, and describe its process by arguments, folder and ports. The arguments get two lines at most.
func ProcessLines(step model.Step, cells int) []string {
	const indent = "          "
	room := max(10, cells-len(indent))
	var ports, place string
	for _, port := range step.Ports {
		ports += fmt.Sprintf(" :%d", port)
	}
	ports = prefixed(", on", clip(ports, room/2))
	if step.Cwd != "" {
		place = "in " + clipLeft(Tilde(step.Cwd), room-width(ports)-3)
	}
	place = strings.TrimPrefix(place+ports, ", ")
	both := strings.TrimSpace(step.Args + "  " + place)
	if both == "" {
		return nil
	}
	if width(both) <= room {
		return []string{indent + both}
	}
	lines := []string{indent + ansi.Truncate(step.Args, room, "")}
	if width(step.Args) > room {
		lines = append(lines, indent+clip(ansi.TruncateLeft(step.Args, room, ""), room))
	}
	if place != "" {
		lines = append(lines, indent+place)
	}
	return lines
}

// StepLines is a step as plain text for a command's output. Only the steps about a process are wrapped.
func StepLines(step model.Step, cells int) []string {
	lead, about := fmt.Sprintf("  %-7s ", step.Verb), ProcessLines(step, cells)
	if line := lead + step.What + " (" + step.Why + ")"; len(about) == 0 || width(line) <= cells {
		return append([]string{line}, about...)
	}
	return append(hang(lead, step.What+" ("+step.Why+")", cells), about...)
}

// dialogStepLines puts the reason beside a step, in a column that starts this far in. A reason that does not fit goes below.
func dialogStepLines(step model.Step, column, cells int) []string {
	style, why := caution, step.Why
	switch {
	case step.Error != "":
		style, why = bad, step.Error
	case step.Verb == model.Suspect:
		style = caution.Bold(true)
	case !step.Acts():
		style = good
	case step.Verb == model.Launch || step.Verb == model.Restore:
		style = active
	}
	lead := style.Render(fit(string(step.Verb), 8))
	if line := lead + fit(step.What, max(column, width(step.What))) + "  " + faint.Render(why); width(line) <= cells {
		return []string{line}
	}
	return append(hang(lead, step.What, cells), styled(faint, hang(strings.Repeat(" ", 10), why, cells))...)
}
