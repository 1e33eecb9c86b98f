package history

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/model"
)

// Feed reads the history as it grows, across rotations.
type Feed struct {
	store *Store
	// file has been read up to offset, which is the end of a line.
	file   *os.File
	offset int64
	// finished are the files that this call has read to their end. They stay open until it returns.
	finished []*os.File
	// given are the events that were handed out from the store's memory, and must not be again from the file.
	given map[string]bool
}

// Feed starts at the oldest event.
func (s *Store) Feed() *Feed { return &Feed{store: s} }

// Next returns the events since the last call. Even with an error, it returns those that wait in the store's memory.
func (f *Feed) Next() (events []model.Event, err error) {
	defer f.closeFinished()
	waiting := f.store.unloggedEvents()
	err = f.readFiles(func(line []byte) {
		if event, ok := parseLine(line); ok {
			events = append(events, event)
		}
	})
	given := identities(waiting)
	if len(waiting) > 0 {
		events = append(events, without(waiting, identities(events))...)
	}
	events, f.given = without(events, f.given), given
	return events, err
}

// Skip passes over all that has been logged so far.
func (f *Feed) Skip() {
	defer f.closeFinished()
	f.given = identities(f.store.unloggedEvents())
	_ = f.readFiles(func([]byte) {}) // the next call reports a history that cannot be read
}

// linePlace is where an event's line lies, with the event's time in Unix milliseconds.
type linePlace struct {
	time   int64
	file   *os.File
	offset int64
	length int
}

// EachByTime visits the events that the files have gained since the last call, from a time on, and earliest first.
// That is not the order of the files: a death is logged a second late, and one that nobody saw much later still.
// It sorts only the places of the lines, so that it never holds more than one event.
func (f *Feed) EachByTime(since time.Time, visit func(model.Event)) error {
	defer f.closeFinished()
	var places []linePlace
	err := f.readFiles(func(line []byte) {
		if at := gjson.GetBytes(line, "time").Time(); !at.Before(since) {
			places = append(places, linePlace{at.UnixMilli(), f.file, f.offset, len(line)})
		}
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(places, func(a, b linePlace) int { return cmp.Compare(a.time, b.time) })
	var line []byte
	for _, place := range places {
		line = slices.Grow(line[:0], place.length)[:place.length]
		if _, err := place.file.ReadAt(line, place.offset); err != nil {
			return err
		}
		if event, ok := parseLine(line); ok {
			visit(event)
		}
	}
	return nil
}

// readFiles visits each new line. During a visit, the feed's file and offset are those of the line.
func (f *Feed) readFiles(visit func(line []byte)) error {
	if err := f.store.Check(); err != nil {
		return err
	}
	current, err := openRegular(f.store.path(logFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.drain(visit)
	if current != nil && sameFile(f.file, current) {
		_ = current.Close()
		return nil
	}
	// A whole log may have been written and rotated since the last call.
	old, _ := openRegular(f.store.path(oldLogFile))
	for _, file := range []*os.File{old, current} {
		switch {
		case file == nil:
			continue
		case sameFile(f.file, file):
			_ = file.Close()
		default:
			f.finished, f.file, f.offset = append(f.finished, f.file), file, 0
		}
		f.drain(visit)
	}
	return nil
}

// drain leaves a line that is not whole yet for the next call.
func (f *Feed) drain(visit func(line []byte)) {
	if f.file == nil {
		return
	}
	lines := bufio.NewReader(io.NewSectionReader(f.file, f.offset, math.MaxInt64-f.offset))
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		visit(line)
		f.offset += int64(len(line))
	}
}

func sameFile(a, b *os.File) bool {
	if a == nil {
		return false
	}
	infoA, _ := a.Stat()
	infoB, _ := b.Stat()
	return os.SameFile(infoA, infoB)
}

func (f *Feed) closeFinished() {
	for _, file := range f.finished {
		_ = file.Close() // the first of a feed's files is nil, which Close takes
	}
	f.finished = nil
}

// Close releases the file.
func (f *Feed) Close() {
	if f.file != nil {
		_ = f.file.Close()
	}
}
