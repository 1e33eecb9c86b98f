package ui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

type jumpedMsg struct {
	name   string
	attach *proc.Command
	err    error
}

func (d *dashboard) jump() tea.Cmd {
	row, ok := d.list.selected()
	if !ok || d.page != listPage {
		return nil
	}
	if row.Status.Gone() {
		d.tell(caution, row.Name+" is not running"+model.Either(resumable(row) && !d.options.ReadOnly, ": R resumes it", ""))
		return nil
	}
	return func() tea.Msg {
		attach, err := d.backend.Jump(row)
		return jumpedMsg{row.Name, attach, err}
	}
}

func (d *dashboard) jumped(msg jumpedMsg) tea.Cmd {
	switch {
	case msg.err != nil:
		d.tell(caution, "cannot jump to "+msg.name+": "+safetext.Clean(msg.err.Error()))
	case msg.attach != nil:
		d.lent.Store(true)
		return tea.ExecProcess(proc.Cmd(context.Background(), *msg.attach), func(err error) tea.Msg {
			d.lent.Store(false)
			return jumpedMsg{name: msg.name, err: err}
		})
	case d.options.ExitOnJump:
		return d.leave()
	}
	return nil
}
