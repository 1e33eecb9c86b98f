package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/act"
)

// These keys speak to an agent: they answer its request, or give it a prompt. Each is for the selected row alone,
// whatever is marked, since a person must have read what they answer.

// speaksToAgent lists the actions that a person could also take in the agent's own terminal.
func speaksToAgent(action model.Action) bool {
	return slices.Contains([]model.Action{model.Approve, model.Deny, model.Interrupt, model.Send}, action)
}

// answerKey binds a key to approve or deny. The answer is bound to the request that the row shows at that moment.
func answerKey(shown, help string, action model.Action) binding {
	run := func(d *dashboard) tea.Cmd {
		row, hasRow := d.list.selected()
		if !hasRow {
			return nil
		}
		request := model.Request{Action: action, Targets: []string{row.Ref()}}
		if row.Request != nil {
			request.RequestID = row.Request.ID
		}
		return d.plan(request)
	}
	return key(shown, help, run).acting().offered(actionKey(shown, help, action).offer)
}

// compose opens the box for a prompt, or says at once why the agent would not take one.
func (d *dashboard) compose() tea.Cmd {
	row, hasRow := d.list.selected()
	if !hasRow {
		return nil
	}
	d.banner.clearNotice()
	if refusal := act.Available(model.Send, row); refusal != nil {
		request := model.Request{Action: model.Send, Targets: []string{row.Ref()}}
		d.dialog = &dialog{}
		d.dialog.show(model.Plan{Request: request, Title: "send to " + row.Name, Refusal: refusal}, d.clock())
		return nil
	}
	d.composer.open(row)
	return nil
}

func (d *dashboard) pressInComposer(msg tea.KeyPressMsg) tea.Cmd {
	switch key := msg.String(); {
	case key == "esc":
		if !d.composer.isEmpty() {
			d.tell(faint, "nothing was sent; t opens the draft again")
		}
		d.composer.close()
		d.arrange()
	case key == "enter" && d.composer.isEmpty():
	case key == "enter":
		request := d.composer.request()
		d.composer.close()
		return d.plan(request)
	default:
		d.composer.edit(msg)
	}
	return nil
}

// jumpInstead closes a refusal, and goes to the terminal in which a person can answer for themselves.
func (d *dashboard) jumpInstead(ref string) tea.Cmd {
	d.closeDialog()
	if row, hasRow := d.list.selected(); hasRow && row.Ref() == ref {
		return d.jump()
	}
	return nil
}

func offerSend(s situation) string { return textIf(available(model.Send, s.row), "send") }
