package ui

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"agentwall/model"
)

const (
	// typeAhead is the least time from a key to its dialog, so that a y typed with that key is swallowed.
	typeAhead = 150 * time.Millisecond
	// drawDelay is how long a dialog takes to reach the screen.
	drawDelay = 20 * time.Millisecond
)

// dialog shows a plan, a refusal, a failure, or the owners to choose from. It
// holds the plan itself, so nothing that happens to the list can change its target.
type dialog struct {
	// ready is false while the plan is being made.
	ready   bool
	shownAt time.Time
	plan    model.Plan
	// outcome is set for a refusal or a failure, and ends the title.
	outcome model.Outcome
	owners  []model.Member
	// chooser is set if the plan lists processes to choose from.
	chooser *processChooser
	// likely is the session that a refused resume names in its hint. It is a guess, so a person has to choose it.
	likely string
	scroll scroll
	// overflows is set by draw if there was more than fitted.
	overflows bool
	// cramped is set by draw if no line of the plan fitted.
	cramped bool
	// endShown is set by draw once the last line has been on the screen.
	endShown bool
}

func (b *dialog) show(plan model.Plan, now time.Time) {
	b.ready, b.shownAt, b.plan = true, now, plan
	if plan.Refusal != nil {
		b.outcome = model.Refused
	}
}

func failureReport(plan model.Plan, result model.Result, now time.Time) *dialog {
	plan.Refusal = &model.Refusal{Reason: result.Summary, Hint: result.Hint}
	plan.Steps = slices.DeleteFunc(slices.Clone(result.Steps), func(s model.Step) bool { return s.Verb == model.Launch })
	return &dialog{ready: true, shownAt: now, plan: plan, outcome: result.Outcome}
}

// ownerChooser asks which of a duplicate's owners to stop. They are listed oldest first.
func ownerChooser(request model.Request, row model.Session, now time.Time) *dialog {
	owners := slices.DeleteFunc(slices.Clone(row.Processes), func(m model.Member) bool { return !m.Owner })
	slices.SortFunc(owners, func(a, b model.Member) int { return int(int64(a.Start - b.Start)) })
	plan := model.Plan{Request: request, Title: "stop which owner of " + row.Name + "?"}
	return &dialog{ready: true, shownAt: now, owners: owners[:min(9, len(owners))], plan: plan}
}

func (b *dialog) confirms() bool { return b.outcome == "" && !b.plan.Empty() }

func (b *dialog) suggests() bool { return b.outcome == model.Refused && b.likely != "" }

// refusesMany reports a refused resume of several sessions, some of which may still be resumable.
func (b *dialog) refusesMany() bool {
	return b.outcome == model.Refused && b.plan.Request.Action == model.Resume && len(b.plan.Request.Targets) > 1
}

// unread reports an approval of which a part has not been on the screen yet.
func (b *dialog) unread() bool {
	return b.confirms() && b.plan.Request.Action == model.Approve && !b.endShown
}

// offersJump reports an answer or a prompt that did not go through, and that a person can give in the agent's terminal.
func (b *dialog) offersJump() bool {
	return b.outcome != "" && speaksToAgent(b.plan.Request.Action) && soleTarget(b.plan.Request) != ""
}

// choice is what a key asks the dashboard to do with a dialog.
type choice int

const (
	stayOpen choice = iota
	confirm
	// cancel closes a question, and dismiss a dialog that only informs.
	cancel
	dismiss
	// planAnother comes with the request to plan.
	planAnother
	planResumeDown
	jumpToAgent
)

var dialogScrollKeys = map[string]int{
	"j": 1, "down": 1, "k": -1, "up": -1, "J": 10, "pgdown": 10, "K": -10, "pgup": -10, "G": farEnd, "g": -farEnd,
}

// answer takes a key. Only y confirms, and only once the plan has been on the screen.
func (b *dialog) answer(key string, now time.Time) (choice, model.Request) {
	request := b.plan.Request
	number, _ := strconv.Atoi(key)
	switch {
	case key == "esc":
	case !b.ready || now.Sub(b.shownAt) < drawDelay:
		return stayOpen, request
	case b.choosing():
		return b.chooser.answer(key, b.plan)
	case b.overflows && dialogScrollKeys[key] != 0:
		b.scroll.by(dialogScrollKeys[key])
		return stayOpen, request
	case key == "y" && b.unread():
		return stayOpen, request
	case key == "enter" && b.offersJump():
		return jumpToAgent, request
	case key == "y" && b.confirms() && !b.cramped:
		return confirm, request
	case key == "A" && b.refusesMany():
		return planResumeDown, request
	case key == "R" && b.suggests():
		request.Targets = []string{b.likely}
		return planAnother, request
	case number >= 1 && number <= len(b.owners):
		request.PID = new(strconv.Itoa(b.owners[number-1].PID))
		return planAnother, request
	}
	if b.confirms() || len(b.owners) > 0 {
		return cancel, request
	}
	return dismiss, request
}

func (b *dialog) footer() string {
	scrolling, otherKeys := "", "any other key"
	if b.overflows {
		scrolling, otherKeys = hint("j k", "scroll")+"  ", "else"
	}
	switch {
	case !b.ready:
		return faint.Render("planning…")
	case b.cramped:
		return caution.Render("too small to show the plan") + "  " + hint("esc", "cancel")
	case b.choosing():
		return b.chooser.footer(b.plan)
	case len(b.owners) > 0:
		return scrolling + hint(fmt.Sprint("1-", len(b.owners)), "see the plan") + "  " + hint(otherKeys, "cancel")
	case b.refusesMany():
		return scrolling + hint("A", "see the plan for all that can be resumed") + "  " + hint(otherKeys, "close")
	case b.suggests():
		return scrolling + hint("R", "see the plan for that session") + "  " + hint(otherKeys, "close")
	case b.offersJump():
		return scrolling + hint("enter", "jump to it") + "  " + hint(otherKeys, "close")
	case b.unread():
		return scrolling + caution.Render("read to the end before y") + "  " + hint(otherKeys, "cancel")
	case b.confirms():
		return scrolling + hint("y", "confirm") + "  " + hint(otherKeys, "cancel")
	}
	return scrolling + hint("any key", "close")
}

// draw returns the box, and notes how much of its content fitted.
func (b *dialog) draw(area size) []string {
	cells, height := area.width, area.height
	frame, title := caution, b.plan.Title
	switch {
	case b.outcome != "":
		frame, title = bad.Bold(false), title+": "+string(b.outcome)
	case b.confirms():
		title += "?"
	}
	inner := max(1, cells-4)
	content := b.content(inner)
	if b.choosing() {
		content = b.chooser.lines(b.plan, size{inner, height - 2})
	}
	b.overflows, b.cramped = len(content) > height-2, height <= 2
	inView := b.scroll.window(content, height-2, "j")
	b.endShown = b.endShown || !b.cramped && int(b.scroll)+len(inView) >= len(content)
	return boxed(frame, title, inView, cells)
}

func (b *dialog) content(cells int) []string {
	var lines []string
	for i, m := range b.owners {
		age := textIf(i == 0, ", the oldest") + textIf(i == len(b.owners)-1, ", the newest")
		owner := fmt.Sprintf("pid %d%s: %s", m.PID, age, m.Whereabouts())
		lines = append(lines, hang(bold.Render(fmt.Sprint(i+1))+"  ", owner, cells)...)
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
		lines = append(lines, dialogStepLines(step, column, cells)...)
		lines = append(lines, ProcessLines(step, cells)...)
		if step.Text != "" {
			lines = append(lines, styled(bold, wholeText(label(""), step.Text, cells))...)
		}
	}
	return lines
}
