package ui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/act"
)

// An action goes from a key to a request, a plan in a dialog, a job, and last a notice or a dialog with the result.

// likelySession is the target for the conversation that a dead row seems to have had, if the row names none.
func likelySession(row model.Session) string {
	if !row.Status.Gone() || row.SessionID != "" || row.LikelySessionID == "" {
		return ""
	}
	return model.RowID(row.Agent, row.LikelySessionID)
}

// request asks for an action on the marked rows, or else the selected row.
func (d *dashboard) request(action model.Action) tea.Cmd {
	rows := d.list.chosen()
	if len(rows) == 0 {
		return nil
	}
	single := len(rows) == 1
	request := model.Request{Action: action}
	request.Detach = act.TraitsOf(request).TakesTerminal && (d.options.Detach || !single)
	for _, row := range rows {
		request.Targets = append(request.Targets, row.Ref())
	}
	if action == model.Stop && single && rows[0].Has(model.Duplicate) {
		d.dialog = ownerChooser(request, rows[0], d.clock())
		return nil
	}
	planning := d.plan(request)
	if action == model.Resume && single {
		d.dialog.likely = likelySession(rows[0])
	}
	return planning
}

func (d *dashboard) reapAll() tea.Cmd {
	row, _ := d.list.selected()
	planning := d.plan(model.Request{Action: model.Reap, All: true, Via: row.Via})
	if d.filter.text() != "" {
		d.tell(caution, "C takes every dead claim, whatever the filter; V and c take those shown")
	}
	return planning
}

func (d *dashboard) resumeDown() tea.Cmd {
	row, _ := d.list.selected()
	return d.plan(model.Request{Action: model.Resume, All: true, Detach: true, Via: row.Via})
}

func (d *dashboard) undo() tea.Cmd { return d.plan(model.Request{Action: model.Undo}) }

func (d *dashboard) togglePin() tea.Cmd {
	if slices.ContainsFunc(d.list.chosen(), func(row model.Session) bool { return !row.Has(model.Pinned) }) {
		return d.request(model.Pin)
	}
	return d.request(model.Unpin)
}

// soleTarget is the Ref of the one row that a request is for, or "".
func soleTarget(request model.Request) string {
	if len(request.Targets) != 1 {
		return ""
	}
	return request.Targets[0]
}

type plannedMsg struct {
	dialog *dialog
	plan   model.Plan
}

// plan opens a dialog that swallows keys until its plan arrives.
func (d *dashboard) plan(request model.Request) tea.Cmd {
	pending := &dialog{}
	d.dialog = pending
	d.banner.clearNotice()
	return func() tea.Msg {
		soonest := time.After(typeAhead)
		plan := d.backend.Plan(request)
		if needsDialog(plan) {
			<-soonest
		}
		return plannedMsg{pending, plan}
	}
}

func needsDialog(plan model.Plan) bool {
	return plan.Refusal != nil || !act.TraitsOf(plan.Request).NoQuestion
}

func (d *dashboard) planned(msg plannedMsg) tea.Cmd {
	if wasClosed := d.dialog != msg.dialog; wasClosed {
		return nil
	}
	if !needsDialog(msg.plan) {
		return d.apply(msg.plan)
	}
	d.dialog.show(msg.plan, d.clock())
	return nil
}

func (d *dashboard) answerDialog(key string) tea.Cmd {
	switch choice, request := d.dialog.answer(key, d.clock()); choice {
	case stayOpen:
	case confirm:
		return d.apply(d.dialog.plan)
	case planAnother:
		return d.plan(request)
	case planResumeDown:
		return d.resumeDown()
	case jumpToAgent:
		return d.jumpInstead(soleTarget(request))
	case cancel:
		d.tell(faint, "cancelled, and nothing was touched")
		d.closeDialog()
	case dismiss:
		d.closeDialog()
	}
	return nil
}

func (d *dashboard) closeDialog() {
	d.dialog = nil
	d.arrange()
}

func (d *dashboard) apply(plan model.Plan) tea.Cmd {
	d.closeDialog()
	if action := plan.Request.Action; action == model.Interrupt || !speaksToAgent(action) {
		clear(d.list.marks)
	}
	if act.TraitsOf(plan.Request).TakesTerminal && !plan.Request.Detach {
		return d.jobs.startInTerminal(plan, &d.terminal)
	}
	return d.jobs.start(plan)
}

func (d *dashboard) applied(ended *job) {
	d.jobs.forget(ended)
	request, result := ended.plan.Request, ended.result
	// A guessed session comes back in another row than the row that was chosen, so the cursor follows it.
	resumedOne := request.Action == model.Resume && len(request.Targets) == 1 && result.Outcome == model.Done
	if resumedOne && !d.jobs.keySinceStart {
		d.leaveRecent()
		d.list.awaited = request.Targets[0]
		d.arrange()
	}
	if request.Action == model.Send && result.Outcome == model.Done {
		d.composer.delivered(soleTarget(request))
	}
	switch {
	case result.Outcome == model.Done && result.Hint != "":
		d.tell(caution, "✓ "+result.Summary+"; "+result.Hint)
	case result.Outcome == model.Done && act.TraitsOf(request).Undoable && !ended.plan.Empty():
		d.tell(good, "✓ "+result.Summary+" (u undoes)")
	case result.Outcome == model.Done:
		d.tell(good, "✓ "+result.Summary+prefixed("; ", result.Next))
	// A failure gets a dialog, unless that would take the keys from something else.
	case d.dialog == nil && !d.filter.editing() && !d.composer.isOpen():
		d.dialog = failureReport(ended.plan, result, d.clock())
	default:
		d.tell(bad, string(result.Outcome)+": "+result.Summary)
	}
}
