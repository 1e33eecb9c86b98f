package run

import (
	"cmp"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/ledger"
	"agentwall/model/scan"
	"agentwall/proc"
)

func (a *activeRun) rowID() string { return model.RowID(agents.RunAgent, a.name) }

func (a *activeRun) event(exit *proc.Exit, message string, result model.Result) model.Event {
	return model.Event{
		Time: model.At(a.Kernel.Now()), Kind: model.EventRun, Message: message, Outcome: result.Outcome, Steps: act.LoggedSteps(result),
		Sessions: []model.EventSession{{ID: a.rowID(), Agent: agents.RunAgent, Name: a.name, PIDs: []int{a.command.PID}, Exit: exit}},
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
	conversation := locks.Conversation{Agent: agents.RunAgent, SessionID: a.name, RunName: a.name, Cwd: a.cwd, Headless: true, Fenced: a.fenced}
	ended := ledger.RunEnded{
		Own:      ledger.Session{ID: a.rowID(), Name: a.name, Conversation: conversation, Owners: []proc.Identity{a.command}},
		KeepsRow: agents.ChosenRunName(a.name), Began: a.began, Ended: cmp.Or(a.endingBegan, event.Time.Time), Exit: exit, CutShort: why, Event: event,
	}
	if result.Outcome != "" {
		for _, row := range a.Look(scan.Query{}).AllRows() {
			if row.Agent != agents.RunAgent && slices.ContainsFunc(row.Claims, a.isOwnLock) {
				ended.Agents = append(ended.Agents, row.ForLedger())
			}
		}
	}
	_, err := a.Ledger.Write(ended)
	return err
}

func (a *activeRun) isOwnLock(c locks.Claim) bool {
	return c.Agent == agents.RunAgent && c.PID == a.command.PID
}
