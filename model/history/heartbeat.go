package history

import (
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	watchersDir = "watchers"
	// leftFile's mtime is when a watcher last left of its own accord.
	leftFile = "left"
)

// WatcherKind tells the headless watcher, which sends alerts, from a dashboard.
type WatcherKind string

// The kinds of watcher.
const (
	Headless  WatcherKind = "watch"
	Dashboard WatcherKind = "dashboard"
)

// Heartbeat is a running watcher's file. Its lock says that the watcher lives, and its mtime when it last looked.
type Heartbeat struct {
	store *Store
	kind  WatcherKind
	// file is nil while the state folder does not take one.
	file     *os.File
	withdraw func()
}

// Gap is the time in which nobody watched.
type Gap struct {
	// Since is the last heartbeat, or zero if there never was one.
	Since time.Time
	// Killed says that the last watcher did not leave of its own accord.
	Killed bool
	// Covered says that another watcher is running, so there was no gap.
	Covered bool
}

// Gap says how the last watcher ended.
func (s *Store) Gap() Gap {
	gap, _ := s.readWatchers()
	return gap
}

// CloseGap notes that all that went with a killed watcher has been recorded. At worst it is looked into again.
func (s *Store) CloseGap() {
	unlock, err := s.Lock("write", 0)
	if err != nil {
		return
	}
	defer unlock()
	gap, dead := s.readWatchers()
	for _, path := range dead {
		if os.Rename(path, s.path(watchersDir, leftFile)) == nil {
			_ = os.Chtimes(s.path(watchersDir, leftFile), gap.Since, gap.Since)
		}
	}
}

// readWatchers also lists the files of those that have gone.
func (s *Store) readWatchers() (gap Gap, dead []string) {
	entries, _ := os.ReadDir(s.path(watchersDir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(gap.Since) {
			gap.Since, gap.Killed = info.ModTime(), entry.Name() != leftFile
		}
		if path := s.path(watchersDir, entry.Name()); held(path) {
			gap.Covered = true
		} else {
			dead = append(dead, path)
		}
	}
	return gap, dead
}

// StartHeartbeat announces a watcher, and says how the one before it ended.
// The heartbeat can be used even with an error, since each beat tries again.
func (s *Store) StartHeartbeat(kind WatcherKind) (*Heartbeat, Gap, error) {
	h := &Heartbeat{store: s, kind: kind}
	h.withdraw, _ = s.Announce(string(kind))
	gap, err := h.createFile()
	return h, gap, err
}

func (h *Heartbeat) createFile() (Gap, error) {
	s := h.store
	// Under this lock, no other starter can take our file for a dead one before we have locked it.
	unlock, err := s.lockWriting()
	if err != nil {
		return Gap{}, err
	}
	defer unlock()
	if err := s.prepare(watchersDir); err != nil {
		return Gap{}, err
	}
	gap, dead := s.readWatchers()
	for _, path := range dead {
		_ = os.Remove(path)
	}
	for {
		// Busy is a reader's glance at the new file.
		h.file, err = lockFile(s.path(watchersDir, string(h.kind)+"-"+rand.Text()))
		if !errors.Is(err, ErrBusy) {
			return gap, err
		}
	}
}

// Beat notes that the watcher has just looked. If its file has gone, or could never be made, it makes one.
func (h *Heartbeat) Beat() {
	if h.file != nil {
		now := time.Now()
		if err := os.Chtimes(h.file.Name(), now, now); !errors.Is(err, os.ErrNotExist) {
			return
		}
		_ = h.file.Close()
		h.file = nil
	}
	_, _ = h.createFile() // the ledger reports a state folder that cannot be written
}

// Stop ends the heartbeat. A watcher that was told to go by a signal is not
// clean: whatever ended it may have ended the agents too.
func (h *Heartbeat) Stop(clean bool) {
	defer h.withdraw()
	if h.file == nil {
		return
	}
	if clean {
		now := time.Now()
		_ = os.Chtimes(h.file.Name(), now, now)
		_ = os.Rename(h.file.Name(), h.store.path(watchersDir, leftFile))
	}
	_ = h.file.Close()
}

// Watching reports that a headless watcher is running.
func (s *Store) Watching() bool {
	entries, _ := os.ReadDir(s.path(watchersDir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), string(Headless)) && held(s.path(watchersDir, entry.Name())) {
			return true
		}
	}
	return s.announced(string(Headless))
}

func held(path string) bool {
	file, err := openRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}
