package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/act"
)

// Actor plans and applies actions.
type Actor interface {
	Plan(model.Request) model.Plan
	Apply(ctx context.Context, plan model.Plan, terminal *act.Terminal) model.Result
}

// MarkSeen clears the finished flag of a row that a person is being shown. If that fails the flag stays, which says enough.
func MarkSeen(ctx context.Context, actor Actor, row model.Session) {
	if act.Available(act.Seen, row) == nil {
		actor.Apply(ctx, actor.Plan(model.Request{Action: act.Seen, Targets: []string{row.Ref()}}), nil)
	}
}

// seeing returns the work that marks a row as seen, for a command to run. A read-only dashboard marks nothing.
func (d *dashboard) seeing(row model.Session) func() {
	if d.options.ReadOnly || !row.Has(model.Finished) {
		return func() {}
	}
	d.list.justSeen = row.Ref()
	ctx, backend := d.jobs.ctx, d.backend
	return func() { MarkSeen(ctx, backend, row) }
}

// seeOpenDetails marks the row whose details are open. It follows a key, since without one nobody may be at the screen.
func (d *dashboard) seeOpenDetails() tea.Cmd {
	row, _ := d.list.selected()
	inView := d.details.open && d.pager.page == listPage && d.dialog == nil && !d.filter.editing()
	if !inView || !row.Has(model.Finished) {
		return nil
	}
	see := d.seeing(row)
	return func() tea.Msg {
		see()
		return nil
	}
}

// markSeenByHand is for the marked rows, or else the selected row.
func (d *dashboard) markSeenByHand() tea.Cmd {
	if !slices.ContainsFunc(d.list.chosen(), func(row model.Session) bool { return row.Has(model.Finished) }) {
		d.tell(faint, "m is for a finished turn")
		return nil
	}
	if row, _ := d.list.selected(); row.Has(model.Finished) {
		d.list.justSeen = row.Ref()
	}
	return d.request(act.Seen)
}

// urgencyOf keeps a row that was just seen among the finished until the cursor leaves it, so that `n` goes on from there.
func (l *list) urgencyOf(row model.Session, snapshot model.Snapshot) int {
	if row.State == model.Idle && l.justSeen != "" && row.Ref() == l.justSeen {
		row.Flags = append(slices.Clip(row.Flags), model.Finished)
	}
	return row.Urgency(snapshot.Time.Time)
}
