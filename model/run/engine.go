package run

// This file holds every use of the scanner and of the ledger.

import (
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
)

func (r *Runner) scan(depth scan.Depth) *scan.View {
	return r.scanner.Scan(scan.Query{Depth: depth, Bare: true})
}

// remember records what the last scan saw.
func (r *Runner) remember() error { return r.scanner.Remember() }

// tree is the run's act.TreeFinder.
func (a *activeRun) tree(*scan.View) (members, spared []model.Member) {
	return a.scanner.RunTree(a.command, a.guardian, a.adopter)
}

// runEnded logs the event, and gives the ending to the agents that ran under the run, or else to the run's own row.
func (a *activeRun) runEnded(agentRows []rows.Row, ending model.Ending, event model.Event) error {
	return a.store.Update(func(ledger model.Ledger) []model.Event {
		for _, row := range agentRows {
			if old := ledger[row.ID]; old == nil || old.Seen.Before(a.began) {
				ledger[row.ID] = a.newRecord(row.Conversation, row.Name, old)
			}
		}
		if a.closeAgents(ledger, ending) {
			delete(ledger, a.rowID())
		} else {
			a.closeOwn(ledger, ending)
		}
		return []model.Event{event}
	})
}

func (a *activeRun) newRecord(c locks.Conversation, name string, old *model.Record) *model.Record {
	record := &model.Record{Conversation: c, Name: name, Owners: []proc.Identity{a.command}, Seen: model.At(a.core.Kernel.Now()), Pinned: old != nil && old.Pinned}
	record.Place(a.core.Kernel.Machine())
	return record
}

// closeAgents notes the end of the agents that ended with this run, and reports whether the run's row was theirs.
func (a *activeRun) closeAgents(ledger model.Ledger, ending model.Ending) (hosted bool) {
	for _, record := range ledger {
		isCommand := slices.Contains(record.Owners, a.command)
		if record.Agent == agents.RunAgent || record.RunName != a.name || !isCommand && record.Seen.Before(a.began.Truncate(time.Millisecond)) {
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
			hosted = true
			if ending.Cut != "" && !slices.ContainsFunc(record.Owners, a.running) {
				record.Ending = &model.Ending{Time: ending.Time, Cut: ending.Cut}
			}
		}
	}
	return hosted
}

func (a *activeRun) closeOwn(ledger model.Ledger, ending model.Ending) {
	record := ledger[a.rowID()]
	if record == nil || !slices.Contains(record.Owners, a.command) {
		c := locks.Conversation{Agent: agents.RunAgent, SessionID: a.name, RunName: a.name, Cwd: a.cwd, Headless: true}
		record = a.newRecord(c, a.name, record)
	} else if before := record.Ending; before != nil && before.Logged && !before.Moved {
		return
	}
	// A death is left for a watcher to log, with any others of its second, and to raise the alarm.
	state, _ := record.Fate(ending)
	ending.Logged, record.Ending = state != model.Down, &ending
	// Passing commands must not push conversations out of the ledger.
	ledger[a.rowID()] = record
	if state != model.Down && !record.Pinned && !agents.ChosenRunName(a.name) {
		delete(ledger, a.rowID())
	}
}
