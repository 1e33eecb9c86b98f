package history

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"agentwall/model"
)

// Feed reads the history as it grows, across rotations.
type Feed struct {
	store   *Store
	file    *os.File
	partial []byte
	// given are the events that were handed out from the store's memory, and must not be again from the file.
	given map[string]bool
}

// Feed starts at the oldest event.
func (s *Store) Feed() *Feed { return &Feed{store: s} }

// Next returns the events since the last call. Even with an error, it returns those that wait in the store's memory.
func (f *Feed) Next() ([]model.Event, error) {
	waiting := f.store.unloggedEvents()
	events, err := f.readFiles()
	given := identities(waiting)
	if len(waiting) > 0 {
		events = append(events, without(waiting, identities(events))...)
	}
	events, f.given = without(events, f.given), given
	return events, err
}

func (f *Feed) readFiles() ([]model.Event, error) {
	if err := f.store.Check(); err != nil {
		return nil, err
	}
	current, err := openRegular(f.store.path(logFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	events := f.drain()
	if current != nil && sameFile(f.file, current) {
		_ = current.Close()
		return events, nil
	}
	// A whole log may have been written and rotated since the last call.
	old, _ := openRegular(f.store.path(oldLogFile))
	for _, file := range []*os.File{old, current} {
		switch {
		case file == nil:
		case sameFile(f.file, file):
			_ = file.Close()
			events = append(events, f.drain()...)
		default:
			f.Close()
			f.file, f.partial = file, nil
			events = append(events, f.drain()...)
		}
	}
	return events, nil
}

func (f *Feed) drain() []model.Event {
	if f.file == nil {
		return nil
	}
	more, _ := io.ReadAll(f.file)
	all := append(f.partial, more...) //nolint:gocritic // partial is replaced below
	whole := bytes.LastIndexByte(all, '\n') + 1
	f.partial = bytes.Clone(all[whole:])
	return parse(all[:whole])
}

func sameFile(a, b *os.File) bool {
	if a == nil {
		return false
	}
	infoA, _ := a.Stat()
	infoB, _ := b.Stat()
	return os.SameFile(infoA, infoB)
}

// Close releases the file.
func (f *Feed) Close() {
	if f.file != nil {
		_ = f.file.Close()
	}
}
