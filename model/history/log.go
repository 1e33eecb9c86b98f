package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/model"
)

const (
	logFile    = "history.jsonl"
	oldLogFile = "history.1.jsonl"
	// maxLog is the size at which the log becomes the old log, so the history holds between one and two of it.
	maxLog = 4 << 20
	// keyWindow is how far back a key is looked for. A repeat comes at once or never.
	keyWindow = 256 << 10
)

// Append logs events. When it returns nil they are on the disk.
func (s *Store) Append(events ...model.Event) error {
	unlock, err := s.lockWriting()
	if err != nil {
		return err
	}
	defer unlock()
	return s.append(events)
}

// append logs the events that have waited in memory, and then these.
func (s *Store) append(events []model.Event) error {
	waiting := s.unloggedEvents()
	err := s.writeLines(slices.Concat(waiting, events))
	if err == nil {
		s.forgetUnlogged(waiting)
	}
	return err
}

func (s *Store) writeLines(events []model.Event) error {
	if len(events) == 0 {
		return nil
	}
	path := s.path(logFile)
	var err error
	switch info, _ := os.Stat(path); {
	case info == nil:
	case !info.Mode().IsRegular():
		err = setAside(path)
	case info.Size() > maxLog:
		err = os.Rename(path, s.path(oldLogFile))
	}
	if err != nil {
		return err
	}
	recent := tail(path, keyWindow)
	var lines []byte
	// A writer that died or ran out of disk left half a line, which must not swallow ours.
	if len(recent) > 0 && recent[len(recent)-1] != '\n' {
		lines = append(lines, '\n')
	}
	logged := keysIn(s.withOlder(recent))
	for _, event := range events {
		if logged.has(event.Key) {
			continue
		}
		line, err := json.Marshal(event)
		if err != nil {
			return err
		}
		logged.add(line)
		lines = append(append(lines, line...), '\n')
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}

// withOlder fills the key window from the old log, which may end in half a line.
func (s *Store) withOlder(recent []byte) []byte {
	return slices.Concat(tail(s.path(oldLogFile), int64(keyWindow-len(recent))), []byte{'\n'}, recent)
}

// keyedLines has the lines of a log by the keys of their events.
type keyedLines map[string][][]byte

func keysIn(log []byte) keyedLines {
	lines := keyedLines{}
	for line := range bytes.Lines(log) {
		lines.add(line)
	}
	return lines
}

func (k keyedLines) add(line []byte) {
	if key := gjson.GetBytes(line, "key").Str; key != "" {
		k[key] = append(k[key], line)
	}
}

// has does not count half a line. JSON has a replacement character for each byte of a key that is no UTF-8, and so has []rune.
func (k keyedLines) has(key string) bool {
	return slices.ContainsFunc(k[string([]rune(key))], json.Valid)
}

func tail(path string, size int64) []byte {
	file, err := openRegular(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if end, err := file.Seek(0, io.SeekEnd); err == nil {
		content := make([]byte, max(0, min(end, size)))
		n, _ := file.ReadAt(content, end-int64(len(content)))
		return content[:n]
	}
	return nil
}

// parseLine is not ok for what is no event: the half line of a writer that was cut off.
func parseLine(line []byte) (event model.Event, ok bool) {
	if json.Unmarshal(line, &event) != nil || event.Kind == "" {
		return model.Event{}, false
	}
	return event.Masked(), true
}

// Recent returns the last events cheaply, in the order that they were logged.
// The caller must not change them.
func (s *Store) Recent() []model.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	if info, _ := os.Stat(s.path(logFile)); !unchanged(s.recent.info, info) {
		s.recent = cached[[]model.Event]{info, s.readRecent()}
	}
	if waiting := s.unloggedEvents(); len(waiting) > 0 {
		return slices.Concat(s.recent.value, without(waiting, identities(s.recent.value)))
	}
	return s.recent.value
}

// readRecent parses only the lines that it did not have the last time.
func (s *Store) readRecent() []model.Event {
	events, places := make([]model.Event, 0, len(s.recent.value)+1), make(map[string]int, len(s.recentPlaces))
	for line := range strings.Lines(string(s.withOlder(tail(s.path(logFile), keyWindow)))) {
		if i, known := s.recentPlaces[line]; known {
			places[line], events = len(events), append(events, s.recent.value[i])
		} else if event, ok := parseLine([]byte(line)); ok {
			places[line], events = len(events), append(events, event)
		}
	}
	s.recentPlaces = places
	return events
}

// Events returns the history from a time on, in the order that it was logged.
func (s *Store) Events(since time.Time) ([]model.Event, error) {
	feed := s.Feed()
	defer feed.Close()
	all, err := feed.Next()
	events := all[:0]
	for _, event := range all {
		if !event.Time.Before(since) {
			events = append(events, event)
		}
	}
	return events, err
}
