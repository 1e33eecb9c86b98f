package history

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// journalPatience bounds the wait for another writer of a journal.
const journalPatience = time.Second

// Journal is a file of the state folder that grows at its end, and is now and then replaced whole. It is read without a lock.
type Journal struct {
	store *Store
	name  string
}

// Journal touches nothing.
func (s *Store) Journal(name string) Journal { return Journal{s, name} }

// Open opens the journal for reading.
func (j Journal) Open() (*os.File, error) {
	if err := j.store.Check(); err != nil {
		return nil, err
	}
	return openRegular(j.store.path(j.name))
}

// Append adds all of the content, or nothing. It does not wait for the disk.
func (j Journal) Append(content []byte) error {
	unlock, err := j.store.Lock(j.name, journalPatience)
	if err != nil {
		return err
	}
	defer unlock()
	path := j.store.path(j.name)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		if err := setAside(path); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return errors.Join(err, file.Truncate(before.Size()))
	}
	return nil
}

// Rewrite replaces the journal with what compose returns. Nobody appends to it meanwhile.
func (j Journal) Rewrite(compose func() ([]byte, error)) error {
	unlock, err := j.store.Lock(j.name, journalPatience)
	if err != nil {
		return err
	}
	defer unlock()
	content, err := compose()
	if err != nil {
		return err
	}
	return replace(j.store.path(j.name), content)
}
