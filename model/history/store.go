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
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"agentwall/model"
)

// Format is the version of the folder's layout and of every file in it.
const Format = 1

// ErrLaterFormat says that a later agentwall wrote the folder.
var ErrLaterFormat = errors.New("upgrade agentwall")

// Store is one state folder. It is created at the first write.
type Store struct {
	dir string
	// Guard, if set, can refuse the use of the folder or of one inside it. It is asked before each read and write.
	Guard func(dir string) error
	// Home, if set, is a folder that outlasts the state folder. See Announce.
	Home string

	// writerStuck says that the last wait for the writers' lock was in vain.
	writerStuck atomic.Bool

	unloggedMu sync.Mutex
	unlogged   []model.Event

	mu     sync.Mutex
	recent cached[[]model.Event]
	// recentPlaces has the place in recent of the event of each line.
	recentPlaces map[string]int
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
	content, err := readRegular(s.path("format"))
	text := strings.Trim(string(content), " \t\r\n\x00")
	// A crash or a full disk can leave the file empty. That names no other format, so the next write replaces it.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged) || err == nil && text == "" {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	switch version, _ := strconv.Atoi(text); {
	case version > Format:
		return false, fmt.Errorf("%s is not in format %d, the one that this agentwall reads: %w", s.dir, Format, ErrLaterFormat)
	case version < Format:
		return false, fmt.Errorf("%s holds no format number: remove that file, and it is written anew", s.path("format"))
	}
	return true, nil
}

// Made is when the folder was first written to. It changes if the folder is deleted and made again.
func (s *Store) Made() time.Time {
	info, err := os.Stat(s.path("format"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Scratch makes and returns a private folder for files that are needed only for a moment.
func (s *Store) Scratch() (string, error) { return s.path("scratch"), s.prepare("scratch") }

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
	content, err := readRegular(path)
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
