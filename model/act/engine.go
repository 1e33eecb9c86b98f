package act

// This file holds every use of the scanner and of the ledger.

import (
	"cmp"
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
)

// scanResult is one scan, with the questions about processes that a plan asks of it.
type scanResult struct {
	*scan.View
	scanner *scan.Scanner
}

func (c *Core) scan(query scan.Query) scanResult { return c.resultOf(c.scanner.Scan(query)) }

func (c *Core) resultOf(view *scan.View) scanResult { return scanResult{view, c.scanner} }

func (r scanResult) inspect(pid int) scan.Subject { return r.scanner.Inspect(pid) }

func (r scanResult) tree(roots []proc.Identity) (members, spared []model.Member) {
	return r.scanner.Tree(roots)
}

func (r scanResult) dependedOn(ending scan.Ending) (map[proc.Identity]string, error) {
	return r.scanner.DependedOn(ending)
}

func (r scanResult) suspects(rows []Row) []scan.Suspect { return r.scanner.Suspects(rows) }

func (c *Core) scope() scan.Scope              { return c.scanner.Scope() }
func (c *Core) agent(name string) agents.Agent { return c.scanner.Agent(name) }
func (c *Core) allAgents() []agents.Agent      { return c.scanner.Agents() }

// refresh tells the watcher that something has changed.
func (c *Core) refresh() { c.scanner.Refresh() }

// remember records what the last scan saw. A failure is left to the next scan by anyone, which does the same.
func (c *Core) remember() { _ = c.scanner.Remember() }

// recordOf returns what the ledger holds of a session, or nil.
func (c *Core) recordOf(id string) *model.Record {
	ledger, _ := c.store.Ledger()
	return ledger[id]
}

// amend changes the ledger's records of some rows, making those that are missing.
func (d *draft) amend(rows []Row, change func(*model.Record)) error {
	if len(rows) == 0 {
		return nil
	}
	return d.store.Update(func(ledger model.Ledger) []model.Event {
		for _, row := range rows {
			record := ledger[row.ID]
			if record == nil || record.Foreign(d.view.Machine) {
				record = &model.Record{Conversation: row.Conversation, Name: row.Name, Owners: row.Owners, Seen: row.Since}
				if row.Status == model.Live || row.Since.IsZero() {
					record.Seen = d.now()
				}
				record.Place(d.view.Machine)
				ledger[row.ID] = record
			}
			// What a dead row shows outlasts its claims, which may have told of a later launch than the record's.
			if row.Status.Gone() {
				record.Conversation = row.Conversation
			}
			change(record)
		}
		return nil
	})
}

func (d *draft) pinned(rows []Row) error {
	return d.amend(rows, func(record *model.Record) { record.Pinned = true })
}

func (d *draft) unpinned(rows []Row) error {
	return d.amend(rows, func(record *model.Record) { record.Pinned = false })
}

func (d *draft) dismissed(rows []Row) error {
	return d.amend(rows, func(record *model.Record) { record.Pinned, record.Cleared = false, d.now() })
}

// reaped takes dead conversations out of sight, and keeps them resumable.
func (d *draft) reaped(rows []Row) error {
	return d.amend(rows, func(record *model.Record) { record.Cleared = d.now() })
}

// restored brings reaped rows back as they were.
func (c *Core) restored(ids []string) error {
	return c.store.Update(func(ledger model.Ledger) []model.Event {
		for _, id := range ids {
			switch record := ledger[id]; {
			case record == nil:
			case len(record.Owners) == 0 && !record.Pinned:
				delete(ledger, id)
			default:
				record.Cleared = model.Moment{}
			}
		}
		return nil
	})
}

// stopBegan notes that we set out to end an owner, so that a watcher does not report a death.
func (d *draft) stopBegan(rows []Row, owner proc.Identity) error {
	return d.amend(rows, func(record *model.Record) {
		if !slices.Contains(record.Stopped, owner) {
			record.Stopped = append(record.Stopped, owner)
		}
	})
}

// stopFailed takes stopBegan back for an owner that lives on.
func (d *draft) stopFailed(rows []Row, owner proc.Identity) error {
	return d.amend(rows, func(record *model.Record) {
		record.Stopped = slices.DeleteFunc(record.Stopped, func(id proc.Identity) bool { return id == owner })
	})
}

// resumeBegan keeps a session's folder and profile, and that it is down, before its claims are removed.
func (d *draft) resumeBegan(row Row) error {
	return d.amend([]Row{row}, func(record *model.Record) {
		if row.State == model.Down && len(record.Owners) == 0 && record.Ending == nil {
			record.Ending = &model.Ending{Time: row.Since, ClaimLeft: true, Logged: true}
		}
	})
}

// launched notes the process that is about to become the session's agent.
func (d *draft) launched(row Row, starter proc.Identity) error {
	return d.amend([]Row{row}, func(record *model.Record) {
		if record.Boot != d.view.Machine.Boot {
			record.Owners, record.Children, record.Heirs = nil, nil, nil
			record.Place(d.view.Machine)
		}
		record.Launched = starter
	})
}

// resumeFailed keeps a session down whose new owner was recorded after the plan's scan, and has gone again.
func (d *draft) resumeFailed(row Row) error {
	return d.amend([]Row{row}, func(record *model.Record) {
		if record.Seen.Before(d.view.Time.Time) || slices.ContainsFunc(record.Owners, d.running) {
			return
		}
		record.Name, record.Ending = row.Name, cmp.Or(record.Ending, &model.Ending{Time: d.now()})
		record.Ending.Cut = "its resume failed"
	})
}
