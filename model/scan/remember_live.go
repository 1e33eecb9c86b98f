package scan

import (
	"cmp"
	"fmt"
	"slices"

	"agentwall/model"
	"agentwall/proc"
)

// outdated reports that another watcher has noted something of a session since we looked.
func (n notes) outdated(id string, record *model.Record, continues bool) bool {
	before := cmp.Or(n.basis[id], &model.Record{})
	switch {
	case record == nil:
		return false
	case continues && (record.Left && !before.Left || record.Ending != nil && before.Ending == nil):
		return true
	case continues && record.Ending == nil:
		return false
	}
	return !n.current(id, record) && !record.Foreign(n.machine) || record.Ending != nil && record.Ending.Time.After(n.now)
}

// begin opens the record of a session that has a new owner, and closes that of its last.
func (n notes) begin(ledger model.Ledger, row Row) (events []model.Event) {
	fresh := &model.Record{Conversation: row.Conversation, Name: row.Name, Seen: model.At(n.now.UTC()), Owners: row.Owners}
	fresh.Place(n.machine)
	news := row.Name + " started"
	if last := ledger[row.ID]; last != nil {
		// Just after a resume, an agent can go by a name that it has made up.
		events, fresh.Pinned, news = n.close(ledger, row.ID), last.Pinned, last.Name+" is live again"
		if isHeir(last, row.Owners[0], n.machine.Boot) {
			fresh.Heirs = row.Owners[:1]
		}
	}
	ledger[row.ID] = fresh
	return append(events, n.event(model.EventStart, row, fresh, fmt.Sprintf("%s, pid %d", news, row.Owners[0].PID)))
}

func (n notes) noteLive(ledger model.Ledger, row Row) (events []model.Event) {
	record := ledger[row.ID]
	continues := record != nil && record.Boot == n.machine.Boot && slices.ContainsFunc(row.Owners, func(id proc.Identity) bool {
		return slices.Contains(record.Owners, id)
	})
	if n.outdated(row.ID, record, continues) {
		return nil
	}
	if !continues || record.Ending != nil {
		events = n.begin(ledger, row)
		record = ledger[row.ID]
	}
	if (len(events) > 0 || record.Left) && !row.Shared {
		record.Left = false
		n.noteLeft(ledger, row)
	}
	owners := slices.SortedFunc(slices.Values(row.Owners), func(a, b proc.Identity) int { return a.PID - b.PID })
	joined := len(events) > 0 || slices.ContainsFunc(owners, func(id proc.Identity) bool { return !slices.Contains(record.Owners, id) })
	if !slices.Equal(record.Owners, owners) {
		record.Children = nil
	}
	record.Conversation, record.Name, record.Owners, record.Shared = row.Conversation, row.Name, owners, row.Shared
	// Those that have gone are dropped only when there is a new one to note.
	if slices.ContainsFunc(n.children[row.ID], func(id proc.Identity) bool { return !slices.Contains(record.Children, id) }) {
		record.Children = n.children[row.ID]
	}
	record.Launched = proc.Identity{}
	if row.OnlyLaunched() {
		record.Launched = row.Owners[0]
	}
	if joined && len(owners) > 1 {
		events = append(events, n.event(model.EventDuplicate, row, record, fmt.Sprintf("%s has %d live owners", row.Name, len(owners))))
	}
	return events
}

// noteLeft marks the conversations that a row's owner had before it, and has no more.
func (n notes) noteLeft(ledger model.Ledger, row Row) {
	for id, other := range ledger {
		sameOwner := other.Agent == row.Agent && other.Boot == n.machine.Boot && slices.Equal(other.Owners, row.Owners)
		if sameOwner && !slices.ContainsFunc(n.live, func(live Row) bool { return live.ID == id }) {
			other.Left = true
		}
	}
}

// close logs the end of a session's last owner when a new one has come before that was done.
func (n notes) close(ledger model.Ledger, id string) []model.Event {
	record := ledger[id]
	if record.Ending == nil && len(record.Owners) > 0 {
		if ending, seen := n.exits[record.Owners[0]]; seen {
			record.Ending = &ending
		}
	}
	for _, wave := range ledger.Waves() {
		if slices.Contains(wave, id) {
			return ledger.Log(wave)
		}
	}
	return nil
}

func (n notes) event(kind model.EventKind, row Row, record *model.Record, message string) model.Event {
	key := record.Key(kind, row.ID)
	if kind == model.EventStart && !row.Shared {
		key = fmt.Sprint(kind, " ", row.ID, " ", row.Owners[0], " ", n.machine.Boot)
	}
	return model.Event{Time: model.At(n.now), Kind: kind, Key: key, Message: message, Sessions: []model.Subject{record.Subject(row.ID)}}
}
