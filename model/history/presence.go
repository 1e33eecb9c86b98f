package history

import (
	"hash/fnv"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Announce tells other agentwalls that the holder of a name runs, in a way that outlasts the deletion of the state
// folder and needs no room on a disk. It takes a shared kernel lock on one byte of the home folder, which changes
// nothing there and stands in nobody's way. Taken says that another process has announced the same name.
// Where the home cannot be locked, nothing is announced, and the files in the state folder are the only evidence.
func (s *Store) Announce(name string) (withdraw func(), taken bool) {
	home, err := s.openHome()
	if err != nil {
		return func() {}, false
	}
	_ = unix.FcntlFlock(home.Fd(), setOpenFileLock, s.byteOf(name, unix.F_RDLCK))
	return func() { _ = home.Close() }, s.lockedByAnother(home, name)
}

// announced reports that a running process has announced a name.
func (s *Store) announced(name string) bool {
	home, err := s.openHome()
	if err != nil {
		return false
	}
	defer home.Close()
	return s.lockedByAnother(home, name)
}

func (s *Store) openHome() (*os.File, error) {
	return os.OpenFile(s.Home, os.O_RDONLY|syscall.O_DIRECTORY, 0)
}

func (s *Store) lockedByAnother(home *os.File, name string) bool {
	question := s.byteOf(name, unix.F_WRLCK)
	return unix.FcntlFlock(home.Fd(), getOpenFileLock, question) == nil && question.Type != unix.F_UNLCK
}

// byteOf gives each name of each state folder a byte of its own.
func (s *Store) byteOf(name string, lockType int16) *unix.Flock_t {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(s.path(name)))
	return &unix.Flock_t{Type: lockType, Start: int64(hash.Sum64() >> 2), Len: 1}
}
