package ui

import (
	"context"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/act"
)

type plannedMsg struct {
	dialog *dialog
	plan   model.Plan
}

// job is a plan that is being applied. It has its result once done is closed.
type job struct {
	plan   model.Plan
	result model.Result
	done   chan struct{}
}

func (j *job) progress() string {
	return j.plan.Title + model.Either(j.plan.Request.Action == model.Stop, ": TERM, and KILL after "+model.DefaultGrace.String(), "")
}

type appliedMsg struct{ *job }

// asks is the handler of a key that acts on the chosen rows.
func asks(action model.Action) func(*dashboard) tea.Cmd {
	return func(d *dashboard) tea.Cmd {
		rows := d.list.chosen()
		if len(rows) == 0 {
			return nil
		}
		request := model.Request{Action: action, Detach: action == model.Resume && (d.options.Detach || len(rows) > 1)}
		for _, row := range rows {
			request.Targets = append(request.Targets, row.Ref())
		}
		if action == model.Stop && len(rows) == 1 && rows[0].Has(model.Duplicate) {
			d.dialog = chooser(request, rows[0], d.clock())
			return nil
		}
		planning := d.plan(request)
		if action == model.Resume && len(rows) == 1 {
			d.dialog.likely = likelySession(rows[0])
		}
		return planning
	}
}

// likelySession is the target for the conversation that a dead row seems to have had, if it names none.
func likelySession(row model.Session) string {
	if !row.Status.Gone() || row.SessionID != "" || row.LikelySessionID == "" {
		return ""
	}
	return row.Agent + ":" + row.LikelySessionID
}

func (d *dashboard) reapAll() tea.Cmd {
	row, _ := d.list.selected()
	planning := d.plan(model.Request{Action: model.Reap, All: true, Via: row.Via})
	if d.filter.Value() != "" {
		d.tell(caution, "C takes every dead claim, whatever the filter; V and c take those shown")
	}
	return planning
}

func (d *dashboard) resumeDown() tea.Cmd {
	row, _ := d.list.selected()
	return d.plan(model.Request{Action: model.Resume, All: true, Detach: true, Via: row.Via})
}

func (d *dashboard) undo() tea.Cmd { return d.plan(model.Request{Action: model.Undo}) }

func (d *dashboard) pin() tea.Cmd {
	if slices.ContainsFunc(d.list.chosen(), func(row model.Session) bool { return !row.Has(model.Pinned) }) {
		return asks(model.Pin)(d)
	}
	return asks(model.Unpin)(d)
}

// plan opens a dialog that swallows keys until its plan is there.
func (d *dashboard) plan(request model.Request) tea.Cmd {
	pending := &dialog{}
	d.dialog, d.notice = pending, notice{}
	return func() tea.Msg {
		soonest := time.After(typeAhead)
		plan := d.backend.Plan(request)
		if !harmless(plan) {
			<-soonest
		}
		return plannedMsg{pending, plan}
	}
}

func harmless(plan model.Plan) bool {
	return plan.Refusal == nil && act.TraitsOf(plan.Request).NoQuestion
}

func (d *dashboard) planned(msg plannedMsg) tea.Cmd {
	if d.dialog != msg.dialog {
		return nil
	}
	if harmless(msg.plan) {
		return d.apply(msg.plan)
	}
	d.dialog.show(msg.plan, d.clock())
	return nil
}

func (d *dashboard) closeDialog() {
	d.dialog = nil
	d.arrange()
}

// answer handles a key while a dialog is open. Only y confirms.
func (d *dashboard) answer(key string) tea.Cmd {
	box := d.dialog
	choice, _ := strconv.Atoi(key)
	switch {
	case key == "esc":
	case !box.ready || d.clock().Sub(box.shownAt) < drawing:
		return nil
	case box.scrollBy(key):
		return nil
	case key == "y" && box.confirms() && !box.cramped:
		return d.apply(box.plan)
	case key == "A" && box.refusesMany():
		return d.resumeDown()
	case key == "R" && box.suggests():
		request := box.plan.Request
		request.Targets = []string{box.likely}
		return d.plan(request)
	case choice >= 1 && choice <= len(box.owners):
		request := box.plan.Request
		request.PID = new(strconv.Itoa(box.owners[choice-1].PID))
		return d.plan(request)
	}
	if box.confirms() || len(box.owners) > 0 {
		d.tell(faint, "cancelled, and nothing was touched")
	}
	d.closeDialog()
	return nil
}

func (d *dashboard) apply(plan model.Plan) tea.Cmd {
	d.closeDialog()
	clear(d.list.marks)
	d.touched = false
	if plan.Request.Action == model.Resume && !plan.Request.Detach {
		d.lent.Store(true)
		handover := &handover{ctx: d.ctx, backend: d.backend, plan: plan}
		return tea.Exec(handover, func(error) tea.Msg {
			d.lent.Store(false)
			return appliedMsg{&job{plan: plan, result: handover.result}}
		})
	}
	job := &job{plan: plan, done: make(chan struct{})}
	d.running = append(d.running, job)
	// The action starts here, and not in a command, which Bubble Tea drops if it is quitting.
	go func() {
		defer d.rescue()
		job.result = d.backend.Apply(context.WithoutCancel(d.ctx), plan, nil)
		close(job.done)
	}()
	return func() tea.Msg {
		<-job.done
		return appliedMsg{job}
	}
}

func (d *dashboard) applied(msg appliedMsg) {
	d.running = slices.DeleteFunc(d.running, func(j *job) bool { return j == msg.job })
	// A guessed session comes back in another row than the one that was chosen.
	if request := msg.plan.Request; request.Action == model.Resume && len(request.Targets) == 1 && msg.result.Outcome == model.Done && !d.touched {
		d.list.awaited = request.Targets[0]
		d.arrange()
	}
	switch result := msg.result; {
	case result.Outcome == model.Done && result.Hint != "":
		d.tell(caution, "✓ "+result.Summary+"; "+result.Hint)
	case result.Outcome == model.Done && msg.plan.Request.Action == model.Reap && slices.ContainsFunc(msg.plan.Steps, func(s model.Step) bool { return s.Verb == model.Remove }):
		d.tell(good, "✓ "+result.Summary+" (u undoes)")
	case result.Outcome == model.Done:
		d.tell(good, "✓ "+result.Summary+prefixed("; ", result.Next))
	case d.dialog == nil && !d.filter.Focused():
		d.dialog = report(msg.plan, result, d.clock())
	default:
		d.tell(bad, string(result.Outcome)+": "+result.Summary)
	}
}
