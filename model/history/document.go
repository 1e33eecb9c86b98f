package history

import (
	"errors"

	"agentwall/model"
)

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
	unlock, err := s.lockWriting()
	if err != nil {
		return err
	}
	defer unlock()
	value, err := Read[T](s, name)
	if errors.Is(err, errDamaged) {
		value, err = *new(T), setAside(s.path(name))
	}
	if err != nil {
		return err
	}
	if err := s.append(change(&value)); err != nil {
		return err
	}
	return writeJSON(s.path(name), value)
}
