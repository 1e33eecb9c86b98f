package act

import (
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
)

func (t *tethered) rowID() string { return agents.RunAgent + ":" + t.name }

func (t *tethered) event(exit *proc.Exit, message string, result model.Result) model.Event {
	return model.Event{
		Time: model.At(time.Now()), Kind: model.EventRun, Message: message, Outcome: result.Outcome, Steps: result.Steps[:min(len(result.Steps), maxLoggedSteps)],
		Sessions: []model.Subject{{ID: t.rowID(), Agent: agents.RunAgent, Name: t.name, PIDs: []int{t.command.PID}, Exit: exit}},
	}
}

// record logs how a run ended, and closes its row, so that it is down or ended whether or not anybody watched.
// Why is set if the tether ended it.
func (t *tethered) record(exit *proc.Exit, why string, result model.Result) error {
	message := t.name + " ended"
	if exit != nil {
		message += ": " + exit.String()
	}
	if why != "" {
		message += ", after " + why
	}
	event := t.event(exit, message, result)
	event.Sessions[0].Cause = why
	// A command that obeys TERM with code 0 was still cut short.
	ending := model.Ending{Time: event.Time, Exit: exit, Cut: why}
	if !t.cut.IsZero() {
		ending.Time = model.At(t.cut)
	}
	var hosts []Row
	if result.Outcome != "" {
		hosts = slices.DeleteFunc(t.scanner.Scan(scan.Query{Bare: true}).All(), func(row Row) bool {
			return row.Agent == agents.RunAgent || !slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return c.Agent == agents.RunAgent && c.PID == t.command.PID })
		})
	}
	return t.store.Update(func(ledger model.Ledger) []model.Event {
		for _, row := range hosts {
			if old := ledger[row.ID]; old == nil || old.Seen.Before(t.began) {
				ledger[row.ID] = t.newRecord(row.Conversation, row.Name, old)
			}
		}
		if t.closeAgents(ledger, ending) {
			delete(ledger, t.rowID())
		} else {
			t.closeOwn(ledger, ending)
		}
		return []model.Event{event}
	})
}

func (t *tethered) newRecord(c locks.Conversation, name string, old *model.Record) *model.Record {
	record := &model.Record{Conversation: c, Name: name, Owners: []proc.Identity{t.command}, Seen: model.At(time.Now()), Pinned: old != nil && old.Pinned}
	record.Place(proc.ThisMachine())
	return record
}

// closeAgents notes the end of the agents that ended with this run, and reports whether the run's row was theirs.
func (t *tethered) closeAgents(ledger model.Ledger, ending model.Ending) (hosted bool) {
	for _, record := range ledger {
		isCommand := slices.Contains(record.Owners, t.command)
		if record.Agent == agents.RunAgent || record.RunName != t.name || !isCommand && record.Seen.Before(t.began.Truncate(time.Millisecond)) {
			continue
		}
		switch {
		case record.Left:
		case record.Ending != nil:
			// An agent that ended long before was only one step of the command.
			if isCommand || !record.Ending.Time.Before(ending.Time.Add(-model.Together)) {
				hosted, record.Ending.Cut = true, ending.Cut
			}
		case isCommand:
			record.Ending, hosted = new(ending), true
		default:
			if hosted = true; ending.Cut != "" && !slices.ContainsFunc(record.Owners, proc.Running) {
				record.Ending = &model.Ending{Time: ending.Time, Cut: ending.Cut}
			}
		}
	}
	return hosted
}

func (t *tethered) closeOwn(ledger model.Ledger, ending model.Ending) {
	record := ledger[t.rowID()]
	if record == nil || !slices.Contains(record.Owners, t.command) {
		c := locks.Conversation{Agent: agents.RunAgent, SessionID: t.name, RunName: t.name, Cwd: t.cwd, Headless: true}
		record = t.newRecord(c, t.name, record)
	} else if before := record.Ending; before != nil && before.Logged && !before.Moved {
		return
	}
	// A death is left for a watcher to log, with any others of its second, and to raise the alarm.
	state, _ := record.Fate(ending)
	ending.Logged, record.Ending = state != model.Down, &ending
	// Passing commands must not push conversations out of the ledger.
	if ledger[t.rowID()] = record; state != model.Down && !record.Pinned && !agents.ChosenRunName(t.name) {
		delete(ledger, t.rowID())
	}
}
