package scan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"agentwall/model"
)

// Remember writes what the last scan saw to the ledger and the history, if
// anything is new. Any scanner notes living sessions. Only one that is watching
// closes them, since it alone knows when and how they ended.
func (s *Scanner) Remember() error {
	_, err := s.remember()
	return err
}

// remember also reports that another scan is due soon: there is news to show, or an ending waits to be logged.
func (s *Scanner) remember() (unsettled bool, err error) {
	s.mu.Lock()
	notes := s.notes()
	s.mu.Unlock()
	current, _ := s.store.Ledger()
	draft := make(model.Ledger, len(current))
	for id, record := range current {
		draft[id] = clone(record)
	}
	notes.apply(draft)
	if reflect.DeepEqual(draft, current) {
		return len(draft.Waves()) > 0, nil
	}
	err = s.store.Update(notes.apply)
	return err == nil, err
}

func clone(record *model.Record) *model.Record {
	twin := *record
	if record.Ending != nil {
		twin.Ending = new(*record.Ending)
	}
	return &twin
}

// notes are a scan's news for the ledger.
type notes struct {
	now      time.Time
	machine  model.Machine
	watching bool
	live     []model.Session
	children map[string][]model.Identity
	// basis is the ledger that the scan read. Where another writer has moved on since, the notes are old.
	basis   model.Ledger
	endings map[string]model.Ending
	exits   map[model.Identity]model.Ending
	// leaving are the times at which owners that still run removed their markers.
	leaving []time.Time
}

func (s *Scanner) notes() notes {
	p := s.last
	n := notes{now: p.now, machine: p.view.Machine, watching: s.life.watching, basis: p.ledger, endings: maps.Clone(s.life.endings)}
	n.exits, n.children = map[model.Identity]model.Ending{}, map[string][]model.Identity{}
	for id, death := range s.life.exits {
		n.exits[id] = model.Ending{Time: model.At(death.Time), Exit: death.Exit}
	}
	for _, row := range p.view.Sessions {
		if row.Status == model.Live && !row.Lock && len(row.Owners) > 0 {
			n.live, n.children[row.ID] = append(n.live, row), p.unmarked(row)
			if last := s.life.signs[row.ID]; last.leaving(p.now) {
				n.leaving = append(n.leaving, last.unfiled)
			}
		}
	}
	return n
}

func (n notes) current(id string, record *model.Record) bool {
	before := n.basis[id]
	return before != nil && before.Seen.Equal(record.Seen.Time) && slices.Equal(before.Owners, record.Owners)
}

func (n notes) apply(ledger model.Ledger) []model.Event {
	var events []model.Event
	for _, row := range n.live {
		events = append(events, n.noteLive(ledger, row)...)
	}
	if !n.watching {
		return events
	}
	for id, ending := range n.endings {
		if record := ledger[id]; record != nil && len(record.Owners) > 0 && n.current(id, record) {
			n.noteEnding(ledger, id, ending)
		}
	}
	for _, wave := range ledger.Waves() {
		if n.settled(ledger, wave) {
			events = append(events, ledger.Log(wave)...)
		}
	}
	return events
}

func (n notes) noteEnding(ledger model.Ledger, id string, ending model.Ending) {
	record := ledger[id]
	switch before := record.Ending; {
	case before != nil && before.Logged:
	case ending.Moved && record.SessionID == "":
		// It was only known by its pid, and has a row of its own by now.
		delete(ledger, id)
	default:
		if before != nil {
			ending.Company = before.Company
			if ending.Exit == nil {
				ending.Exit = before.Exit
			}
		}
		// What varies from scan to scan is left out, or every scan would be a write.
		var survivors []model.Member
		for _, m := range ending.Survivors {
			survivors = append(survivors, model.Member{Identity: m.Identity, PPID: m.PPID, Name: m.Name, Leftover: true})
		}
		ending.Survivors, record.Ending = survivors, &ending
		ending.Time, ending.After = model.At(ending.Time.UTC()), model.At(ending.After.UTC())
	}
}

// settled waits out the second of a wave, and any owner that began to exit in it.
func (n notes) settled(ledger model.Ledger, wave []string) bool {
	first, last := ledger[wave[0]], ledger[wave[len(wave)-1]]
	age := n.now.Sub(last.Ending.Time.Time)
	if first.Ending.Moved && !first.Shared && !n.ownsAnother(first) {
		return age.Abs() > exiting
	}
	return age.Abs() > model.Settle && !slices.ContainsFunc(n.leaving, func(t time.Time) bool {
		return t.After(first.Ending.Time.Add(-model.Together)) && t.Before(last.Ending.Time.Add(model.Together))
	})
}

func (n notes) ownsAnother(record *model.Record) bool {
	return slices.ContainsFunc(n.live, func(row model.Session) bool { return slices.Contains(record.Owners, row.Owners[0]) })
}

func (n notes) noteLive(ledger model.Ledger, row model.Session) []model.Event {
	var events []model.Event
	record := ledger[row.ID]
	continues := record != nil && record.Boot == n.machine.Boot && slices.ContainsFunc(row.Owners, func(id model.Identity) bool {
		return slices.Contains(record.Owners, id)
	})
	switch {
	case continues && record.Ending == nil:
	case continues && (n.basis[row.ID] == nil || n.basis[row.ID].Ending == nil):
		// Another watcher has seen this owner go since we looked.
		return nil
	case record != nil && (!n.current(row.ID, record) && !record.Foreign(n.machine) || record.Ending != nil && record.Ending.Time.After(n.now)):
		return nil
	default:
		fresh := &model.Record{Seen: model.At(n.now.UTC()), Owners: row.Owners}
		fresh.Place(n.machine)
		verb := "started"
		if record != nil {
			events, fresh.Pinned, verb = n.close(ledger, row.ID), record.Pinned, "is live again"
		}
		record, ledger[row.ID] = fresh, fresh
		record.Conversation, record.Name = row.Conversation, row.Name
		events = append(events, n.event(model.EventStart, row, record, fmt.Sprintf("%s %s, pid %d", row.Name, verb, row.Owners[0].PID)))
	}
	owners := slices.SortedFunc(slices.Values(row.Owners), func(a, b model.Identity) int { return a.PID - b.PID })
	joined := len(events) > 0 || slices.ContainsFunc(owners, func(id model.Identity) bool { return !slices.Contains(record.Owners, id) })
	if !slices.Equal(record.Owners, owners) {
		record.Children = nil
	}
	record.Conversation, record.Name, record.Owners, record.Shared = row.Conversation, row.Name, owners, row.Shared
	// Those that have gone are dropped only when there is a new one to note.
	if slices.ContainsFunc(n.children[row.ID], func(id model.Identity) bool { return !slices.Contains(record.Children, id) }) {
		record.Children = n.children[row.ID]
	}
	if len(record.Flags) == 0 {
		record.Flags = nil
	}
	if joined && len(owners) > 1 {
		events = append(events, n.event(model.EventDuplicate, row, record, fmt.Sprintf("%s has %d live owners", row.Name, len(owners))))
	}
	return events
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

func (n notes) event(kind model.EventKind, row model.Session, record *model.Record, message string) model.Event {
	key := record.Key(kind, row.ID)
	if kind == model.EventStart && !row.Shared {
		key = fmt.Sprint(kind, " ", row.ID, " ", row.Owners[0], " ", n.machine.Boot)
	}
	return model.Event{Time: model.At(n.now), Kind: kind, Key: key, Message: message, Sessions: []model.Subject{record.Subject(row.ID)}}
}
