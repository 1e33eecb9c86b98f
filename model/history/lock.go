package history

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// lockPatience bounds the wait for another writer, which may be suspended.
	lockPatience = 5 * time.Second
	// stuckPatience is the wait for a writer that has outlasted lockPatience before.
	stuckPatience = 100 * time.Millisecond
)

// ErrBusy says that another process holds a lock.
var ErrBusy = errors.New("another agentwall holds the lock")

// Lock takes a named lock, waiting for at most patience. It ends with the process that holds it.
func (s *Store) Lock(name string, patience time.Duration) (unlock func(), err error) {
	if err := s.prepare("locks"); err != nil {
		return nil, err
	}
	path := s.path("locks", name)
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		file, err := lockFile(path)
		if err == nil {
			return func() { release(file) }, nil
		}
		if !errors.Is(err, ErrBusy) || time.Now().After(deadline) {
			return nil, err
		}
	}
}

// lockWriting takes the writers' lock. A holder that is suspended costs the full wait only once.
func (s *Store) lockWriting() (unlock func(), err error) {
	patience := lockPatience
	if s.writerStuck.Load() {
		patience = stuckPatience
	}
	unlock, err = s.Lock("write", patience)
	s.writerStuck.Store(errors.Is(err, ErrBusy))
	return unlock, err
}

// lockFile creates and locks a file. Holders unlink theirs, so the lock counts only if the name still leads to it.
func lockFile(path string) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
		if err != nil {
			return nil, err
		}
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
			_ = file.Close()
			if errors.Is(err, unix.EWOULDBLOCK) {
				return nil, ErrBusy
			}
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
		held, _ := file.Stat()
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return file, nil
		}
		_ = file.Close()
	}
}

func release(file *os.File) {
	_ = os.Remove(file.Name())
	_ = file.Close()
}
