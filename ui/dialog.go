package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
)

const (
	// typeAhead is the least time from a key to its dialog, so that a y typed with that key is swallowed.
	typeAhead = 150 * time.Millisecond
	// drawing is how long a dialog takes to reach the screen.
	drawing = 20 * time.Millisecond
)

// dialog shows a plan, a refusal, a failure, or the owners to choose from. It
// holds the plan itself, so nothing that happens to the list can change its target.
type dialog struct {
	// ready is false while the plan is being made.
	ready   bool
	shownAt time.Time
	plan    model.Plan
	// outcome heads a refusal or a failure.
	outcome model.Outcome
	owners  []model.Member
	// likely is the session that a refused resume names in its hint. It is a guess, so a person has to choose it.
	likely string
	scroll int
	// overflows is set by the last drawing if there was more than fitted.
	overflows bool
	// cramped is set by the last drawing if no line of the plan fitted.
	cramped bool
}

func (b *dialog) show(plan model.Plan, now time.Time) {
	b.ready, b.shownAt, b.plan = true, now, plan
	if plan.Refusal != nil {
		b.outcome = model.Refused
	}
}

func report(plan model.Plan, result model.Result, now time.Time) *dialog {
	plan.Refusal = &model.Refusal{Reason: result.Summary, Hint: result.Hint}
	plan.Steps = slices.DeleteFunc(slices.Clone(result.Steps), func(s model.Step) bool { return s.Verb == model.Launch })
	return &dialog{ready: true, shownAt: now, plan: plan, outcome: result.Outcome}
}

func chooser(request model.Request, row model.Session, now time.Time) *dialog {
	owners := slices.DeleteFunc(slices.Clone(row.Processes), func(m model.Member) bool { return !m.Owner })
	slices.SortFunc(owners, func(a, b model.Member) int { return int(int64(a.Start - b.Start)) })
	return &dialog{ready: true, shownAt: now, owners: owners[:min(9, len(owners))], plan: model.Plan{Request: request, Title: "stop which owner of " + row.Name + "?"}}
}

func (b *dialog) confirms() bool { return b.outcome == "" && !b.plan.Empty() }

func (b *dialog) suggests() bool { return b.outcome == model.Refused && b.likely != "" }

// refusesMany reports several sessions of which one could not be resumed.
func (b *dialog) refusesMany() bool {
	return b.outcome == model.Refused && b.plan.Request.Action == model.Resume && len(b.plan.Request.Targets) > 1
}

func (b *dialog) scrollBy(key string) bool {
	step, ok := map[string]int{"j": 1, "down": 1, "k": -1, "up": -1, "J": 10, "pgdown": 10, "K": -10, "pgup": -10, "G": farEnd, "g": -farEnd}[key]
	b.scroll += step
	return ok && b.overflows
}

func (b *dialog) footer() string {
	if b.ready && b.overflows && !b.cramped {
		return hint("j k", "scroll") + "  " + strings.Replace(b.choices(), "any other key", "else", 1)
	}
	return b.choices()
}

func (b *dialog) choices() string {
	switch {
	case !b.ready:
		return faint.Render("planning…")
	case b.cramped:
		return caution.Render("too small to show the plan") + "  " + hint("esc", "cancel")
	case len(b.owners) > 0:
		return hint(fmt.Sprint("1-", len(b.owners)), "see the plan") + "  " + hint("any other key", "cancel")
	case b.refusesMany():
		return hint("A", "see the plan for all that can be resumed") + "  " + hint("any other key", "close")
	case b.suggests():
		return hint("R", "see the plan for that session") + "  " + hint("any other key", "close")
	case b.confirms():
		return hint("y", "confirm") + "  " + hint("any other key", "cancel")
	}
	return hint("any key", "close")
}

func (b *dialog) render(cells, height int) []string {
	frame, title := caution, b.plan.Title
	switch {
	case b.outcome != "":
		frame, title = bad.Bold(false), title+": "+string(b.outcome)
	case b.confirms():
		title += "?"
	}
	inner := max(1, cells-4)
	content := b.content(inner)
	b.overflows, b.cramped = len(content) > height-2, height <= 2
	title = clip(title, cells-6)
	lines := []string{frame.Render("╭─ ") + bold.Render(title) + frame.Render(" "+strings.Repeat("─", max(0, cells-width(title)-5))+"╮")}
	for _, line := range window(content, &b.scroll, height-2, "j") {
		lines = append(lines, frame.Render("│ ")+fit(line, inner)+frame.Render(" │"))
	}
	return append(lines, frame.Render("╰"+strings.Repeat("─", max(0, cells-2))+"╯"))
}

func (b *dialog) content(cells int) []string {
	var lines []string
	for i, m := range b.owners {
		age := model.Either(i == 0, ", the oldest", "") + model.Either(i == len(b.owners)-1, ", the newest", "")
		lines = append(lines, hang(bold.Render(fmt.Sprint(i+1))+"  ", fmt.Sprintf("pid %d%s: %s", m.PID, age, m.Whereabouts()), cells)...)
	}
	if refusal := b.plan.Refusal; refusal != nil {
		lines = hang("", refusal.Reason, cells)
		if refusal.Hint != "" {
			lines = append(lines, hang(faint.Render("hint: "), refusal.Hint, cells)...)
		}
	} else if b.plan.Empty() && len(b.owners) == 0 {
		lines = []string{NothingToDo(b.plan)}
	}
	column := 0
	for _, step := range b.plan.Steps {
		if width(step.What) <= cells*2/5 {
			column = max(column, width(step.What))
		}
	}
	for _, step := range b.plan.Steps {
		lines = append(lines, stepLines(step, column, cells)...)
		lines = append(lines, ProcessLines(step, cells)...)
	}
	return lines
}

// NothingToDo is the sentence for a plan with no step that acts.
func NothingToDo(plan model.Plan) string {
	if slices.ContainsFunc(plan.Steps, func(s model.Step) bool { return s.Verb == model.Suspect }) {
		return "Nothing will be stopped: a suspect is never signalled."
	}
	return "Nothing to do."
}

// ProcessLines go under a step, and tell its process by arguments, folder and ports. The arguments get two lines at most.
func ProcessLines(step model.Step, cells int) []string {
	const indent = "          "
	room := max(10, cells-len(indent))
	var ports, place string
	for _, port := range step.Ports {
		ports += fmt.Sprintf(" :%d", port)
	}
	if ports = prefixed(", on", clip(ports, room/2)); step.Cwd != "" {
		place = "in " + clipLeft(Tilde(step.Cwd), room-width(ports)-3)
	}
	place = strings.TrimPrefix(place+ports, ", ")
	if both := strings.TrimSpace(step.Args + "  " + place); both == "" {
		return nil
	} else if width(both) <= room {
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

// stepLines puts the reason beside a step, after a column this wide, or else under it.
func stepLines(step model.Step, column, cells int) []string {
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
