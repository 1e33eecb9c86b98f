package history

import "agentwall/model"

// Read loads a named document of the state folder. A missing one is the zero value.
func Read[T any](s *Store, name string) (value T, err error) {
	if err = s.Check(); err == nil {
		err = readJSON(s.path(name), &value)
	}
	return value, err
}

// Amend changes a named document under the writers' lock, and logs the events
// that the change returns. The events go first: if we die in between, the change
// is made again, and their keys keep them from being logged twice.
func Amend[T any](s *Store, name string, change func(*T) []model.Event) error {
	_, err := NewCached(s, name, JSON[T]{}).Amend(func(value T) (T, []model.Event) {
		events := change(&value)
		return value, events
	})
	return err
}
