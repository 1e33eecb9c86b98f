// Package history is agentwall's state folder: the event log, the ledger of
// known sessions, the copies of reaped files and the watchers' heartbeats. Any
// number of agentwall processes can share one. Everything in it is private.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"agentwall/model"
)

// Format is the version of the folder's layout and of every file in it.
const Format = 1

// Store is one state folder. It is created at the first write.
type Store struct {
	dir string
	// Guard, if set, can refuse the use of the folder or of one inside it. It is asked before each read and write.
	Guard func(dir string) error

	mu     sync.Mutex
	recent cached[[]model.Event]
}

// cached is what was read from a file as it then was.
type cached[T any] struct {
	info  fs.FileInfo
	value T
}

func unchanged(old, now fs.FileInfo) bool {
	return old != nil && now != nil && os.SameFile(old, now) && old.ModTime().Equal(now.ModTime()) && old.Size() == now.Size()
}

// Open touches nothing.
func Open(dir string) *Store { return &Store{dir: dir} }

// Dir is the state folder.
func (s *Store) Dir() string { return s.dir }

func (s *Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

// Check refuses a folder that a later agentwall wrote, which we could damage.
func (s *Store) Check() error {
	_, err := s.format()
	return err
}

func (s *Store) format(parts ...string) (stamped bool, err error) {
	if s.Guard != nil {
		if err := s.Guard(s.path(parts...)); err != nil {
			return false, err
		}
	}
	text, err := os.ReadFile(s.path("format"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if version, _ := strconv.Atoi(strings.TrimSpace(string(text))); version != Format {
		return false, fmt.Errorf("%s is not in format %d, the one that this agentwall reads: upgrade agentwall", s.dir, Format)
	}
	return true, nil
}

// prepare makes the folder, or one inside it, ready for writing.
func (s *Store) prepare(parts ...string) error {
	stamped, err := s.format(parts...)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.path(parts...), 0o700); err != nil || stamped {
		return err
	}
	return errors.Join(os.Chmod(s.dir, 0o700), replace(s.path("format"), []byte(strconv.Itoa(Format)+"\n")))
}

// replace writes a file whole or not at all, and onto the disk.
func replace(path string, content []byte) error {
	// A writer that was killed left its temporary file. No living one has any: each file has a lock, but for the format.
	if dir, name := filepath.Split(path); name != "format" {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "."+name) {
				_ = os.Remove(dir + entry.Name())
			}
		}
	}
	return renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

func writeJSON[T any](path string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return replace(path, append(content, '\n'))
}

// readJSON leaves value alone if the file is missing.
func readJSON[T any](path string, value *T) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, value); err != nil {
		return fmt.Errorf("%s is %w: %w", path, errDamaged, err)
	}
	return nil
}

var errDamaged = errors.New("damaged")
