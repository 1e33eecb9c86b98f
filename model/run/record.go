package run

import (
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
)

func (a *activeRun) rowID() string { return agents.RunAgent + ":" + a.name }

func (a *activeRun) event(exit *proc.Exit, message string, result model.Result) model.Event {
	return model.Event{
		Time: model.At(a.core.Kernel.Now()), Kind: model.EventRun, Message: message, Outcome: result.Outcome, Steps: act.LoggedSteps(result),
		Sessions: []model.Subject{{ID: a.rowID(), Agent: agents.RunAgent, Name: a.name, PIDs: []int{a.command.PID}, Exit: exit}},
	}
}

// record logs how a run ended, and closes its row, so that it is down or ended whether or not anybody watched.
// Why is set if the tether ended it.
func (a *activeRun) record(exit *proc.Exit, why string, result model.Result) error {
	message := a.name + " ended"
	if exit != nil {
		message += ": " + exit.String()
	}
	if why != "" {
		message += ", after " + why
	}
	event := a.event(exit, message, result)
	event.Sessions[0].Cause = why
	// A command that obeys TERM with code 0 was still cut short.
	ending := model.Ending{Time: event.Time, Exit: exit, Cut: why}
	if !a.endingBegan.IsZero() {
		ending.Time = model.At(a.endingBegan)
	}
	var agentRows []rows.Row
	if result.Outcome != "" {
		agentRows = slices.DeleteFunc(a.scan(scan.Tick).All(), func(row rows.Row) bool {
			return row.Agent == agents.RunAgent || !slices.ContainsFunc(row.Claims, a.isOwnLock)
		})
	}
	return a.runEnded(agentRows, ending, event)
}

func (a *activeRun) isOwnLock(c locks.Claim) bool {
	return c.Agent == agents.RunAgent && c.PID == a.command.PID
}
