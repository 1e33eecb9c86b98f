package ui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// processChooser is the cursor of a dialog that lists a session's processes. The list is a plan, which never
// changes once it is shown, and each of its steps has its process's identity as its key.
type processChooser struct{ at, top int }

// chooseProcess asks the row's own core for the list, since only a plan has a process's arguments.
func (d *dashboard) chooseProcess() tea.Cmd {
	row, hasRow := d.list.selected()
	if !hasRow {
		return nil
	}
	planning := d.plan(model.Request{Action: model.StopProcess, Targets: []string{row.Ref()}})
	d.dialog.chooser = &processChooser{}
	return planning
}

func offerStopProcess(s situation) string {
	return textIf(s.row.Status == model.Live && len(s.row.Ports) > 0 && available(model.StopProcess, s.row), "stop one")
}

func (b *dialog) choosing() bool {
	return b.chooser != nil && len(b.plan.Steps) > 0 && b.plan.Steps[0].Key.Kind == model.ProcessKey
}

func (c *processChooser) answer(key string, list model.Plan) (choice, model.Request) {
	request := list.Request
	switch {
	case dialogScrollKeys[key] != 0:
		c.at = max(0, min(c.at+dialogScrollKeys[key], len(list.Steps)-1))
		return stayOpen, request
	case key == "enter":
		request.Process = new(list.Steps[c.at].Key.Subject)
		return planAnother, request
	}
	return cancel, request
}

func (c *processChooser) footer(list model.Plan) string {
	position := faint.Render(fmt.Sprintf("%d/%d", c.at+1, len(list.Steps)))
	return strings.Join([]string{position, hint("j k", "choose"), hint("enter", "see the plan"), hint("else", "cancel")}, "  ")
}

// lines scrolls the cursor into view, and gives each process one line: its pid, its ports and its arguments.
func (c *processChooser) lines(list model.Plan, area size) (lines []string) {
	pidCells, portCells := 0, 0
	for _, step := range list.Steps {
		pidCells, portCells = max(pidCells, width(fmt.Sprint(step.PID))), max(portCells, width(portsOf(step)))
	}
	c.top = max(0, c.at-area.height+1, min(c.top, c.at))
	for i := c.top; i < min(len(list.Steps), c.top+area.height); i++ {
		step := list.Steps[i]
		ports := fit(portsOf(step), min(portCells, area.width/3))
		line := fitRight(fmt.Sprint(step.PID), pidCells) + " " + ports + " " + cmp.Or(step.Args, step.What)
		if i == c.at {
			lines = append(lines, selected.Render(fit("> "+line, area.width)))
		} else {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func portsOf(step model.Step) (text string) {
	for _, port := range step.Ports {
		text += fmt.Sprintf(":%d ", port)
	}
	return text
}
