package scan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/proc"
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
	if sameWhenStored(draft, current) {
		return len(draft.Waves()) > 0, nil
	}
	err = s.store.Update(notes.apply)
	return err == nil, err
}

// sameWhenStored overlooks what the ledger's file does not keep, such as an empty list against none.
func sameWhenStored(a, b model.Ledger) bool {
	return maps.EqualFunc(a, b, func(x, y *model.Record) bool {
		if reflect.DeepEqual(x, y) {
			return true
		}
		textX, _ := json.Marshal(x)
		textY, _ := json.Marshal(y)
		return bytes.Equal(textX, textY)
	})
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
	machine  proc.Machine
	watching bool
	live     []Row
	children map[string][]proc.Identity
	// basis is the ledger that the scan read. Where another writer has moved on since, the notes are old.
	basis   model.Ledger
	endings map[string]model.Ending
	exits   map[proc.Identity]model.Ending
	// leaving are the times at which owners that still run removed their markers.
	leaving []time.Time
}

func (s *Scanner) notes() notes {
	p := s.last
	n := notes{now: p.now, machine: p.view.Machine, watching: s.life.watching, basis: p.ledger, endings: maps.Clone(s.life.endings)}
	n.exits, n.children = map[proc.Identity]model.Ending{}, map[string][]proc.Identity{}
	for id, death := range s.life.exits {
		n.exits[id] = model.Ending{Time: model.At(death.Time), Exit: death.Exit}
	}
	for _, row := range p.view.Rows {
		// A launch that fails before its agent shows leaves the record as it was: the session is still down for its old cause.
		starting := row.OnlyLaunched() && p.now.Sub(proc.ThisMachine().StartOf(row.Owners[0])) < model.LaunchPatience
		if row.Status == model.Live && !row.Lock && len(row.Owners) > 0 && !starting {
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
			ending.Company, ending.Exit, ending.Cut = before.Company, cmp.Or(ending.Exit, before.Exit), cmp.Or(ending.Cut, before.Cut)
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
	if first.Ending.Moved && !first.Shared && !first.Left && !n.ownsAnother(first) {
		return age.Abs() > exiting
	}
	return age.Abs() > model.Settle && !slices.ContainsFunc(n.leaving, func(t time.Time) bool {
		return t.After(first.Ending.Time.Add(-model.Together)) && t.Before(last.Ending.Time.Add(model.Together))
	})
}

func (n notes) ownsAnother(record *model.Record) bool {
	return slices.ContainsFunc(n.live, func(row Row) bool { return slices.Contains(record.Owners, row.Owners[0]) })
}
