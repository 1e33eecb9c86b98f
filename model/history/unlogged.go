package history

import (
	"cmp"
	"slices"

	"agentwall/model"
)

// maxUnlogged bounds the events that wait in memory. The oldest are dropped first.
const maxUnlogged = 2000

// LogLater keeps events in memory that the history file would not take. This store's Feed and Recent give them at
// once, and its next write logs them.
func (s *Store) LogLater(events ...model.Event) {
	if len(events) == 0 {
		return
	}
	// A write that failed may have logged some of them first.
	logged := keysIn(s.withOlder(tail(s.path(logFile), keyWindow)))
	s.unloggedMu.Lock()
	defer s.unloggedMu.Unlock()
	known := identities(s.unlogged)
	for _, event := range events {
		if !known[identity(event)] && !logged.has(event.Key) {
			s.unlogged = append(s.unlogged, event.Masked())
		}
	}
	s.unlogged = s.unlogged[max(0, len(s.unlogged)-maxUnlogged):]
}

func (s *Store) unloggedEvents() []model.Event {
	s.unloggedMu.Lock()
	defer s.unloggedMu.Unlock()
	return slices.Clone(s.unlogged)
}

// forgetUnlogged drops events from memory once they are in the file.
func (s *Store) forgetUnlogged(logged []model.Event) {
	s.unloggedMu.Lock()
	defer s.unloggedMu.Unlock()
	s.unlogged = without(s.unlogged, identities(logged))
}

// identity is the same for an event in memory and for its line in the file.
func identity(event model.Event) string {
	return cmp.Or(event.Key, event.Time.UTC().Format("2006-01-02 15:04:05.000 ")+event.Message)
}

func identities(events []model.Event) map[string]bool {
	set := make(map[string]bool, len(events))
	for _, event := range events {
		set[identity(event)] = true
	}
	return set
}

// without removes events from a list, in place.
func without(events []model.Event, unwanted map[string]bool) []model.Event {
	if len(unwanted) == 0 {
		return events
	}
	return slices.DeleteFunc(events, func(event model.Event) bool { return unwanted[identity(event)] })
}
