package ui

import (
	"os/exec"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/act"
)

type jumpedMsg struct {
	name   string
	attach *model.Command
	err    error
}

func (d *dashboard) jump() tea.Cmd {
	row, ok := d.list.selected()
	if !ok || d.page == helpPage || d.page == eventsPage {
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
		d.tell(caution, "cannot jump to "+msg.name+": "+model.Clean(msg.err.Error()))
	case msg.attach != nil:
		cmd := exec.Command(msg.attach.Argv[0], msg.attach.Argv[1:]...)
		cmd.Env = act.Environ(*msg.attach)
		return tea.ExecProcess(cmd, func(err error) tea.Msg { return jumpedMsg{name: msg.name, err: err} })
	case d.options.ExitOnJump:
		return d.leave()
	}
	return nil
}
