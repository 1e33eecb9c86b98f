package history

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentwall/model"
)

const (
	reapedDir = "reaped"
	// A batch is pending from before the first file is touched until the last is dealt with.
	pendingSuffix = ".pending"
	doneSuffix    = ".json"
	// An empty file with this suffix lies beside a batch while undo is putting it back.
	undoingSuffix = ".undoing"
	damagedSuffix = ".damaged"
	maxBatches    = 50
)

// Copy is a reaped file, whole. Paths are bytes because JSON would damage one that is not UTF-8.
type Copy struct {
	Session string      `json:"session"`
	Shown   string      `json:"shown"`
	Path    []byte      `json:"path"`
	Aside   []byte      `json:"aside"`
	Mode    fs.FileMode `json:"mode"`
	UID     int         `json:"uid"`
	ModTime time.Time   `json:"mtime"`
	Content []byte      `json:"content"`
	// Reported says that an undo has told of this copy staying behind.
	Reported bool `json:"reported,omitempty"`
	// Failed says that it could not be written although nothing was seen to be in its way.
	Failed bool `json:"failed,omitempty"`
}

// Batch is the files of one reap.
type Batch struct {
	ID   string       `json:"id"`
	Time model.Moment `json:"time"`
	// Cause is set for a reap that was part of something else: "resuming billing".
	Cause  string `json:"cause,omitempty"`
	Copies []Copy `json:"copies"`
	// Damaged is the path of the batch's file if that cannot be read. There are then no copies.
	Damaged string `json:"-"`
}

// LockReaping keeps reaps, undos and recoveries apart. Every method below needs it.
func (s *Store) LockReaping() (unlock func(), err error) { return s.Lock("reap", 2*lockPatience) }

// Begin puts the copies on the disk, before any of their files is touched.
func (s *Store) Begin(copies []Copy) (Batch, error) {
	now := time.Now()
	// Ids sort in the order of the reaps, even if the clock goes back.
	number := now.UnixNano()
	if ids := s.batchIDs(doneSuffix); len(ids) > 0 {
		var last int64
		_, _ = fmt.Sscanf(ids[len(ids)-1], "%d", &last)
		number = max(number, last+1)
	}
	batch := Batch{ID: fmt.Sprintf("%020d", number), Time: model.At(now), Copies: copies}
	if err := s.prepare(reapedDir); err != nil {
		return batch, err
	}
	return batch, writeJSON(s.path(reapedDir, batch.ID+pendingSuffix), batch)
}

// Commit makes a batch the one that undo puts back, with the copies that it still has. With none, it is dropped.
func (s *Store) Commit(batch Batch) error {
	pending, done := s.path(reapedDir, batch.ID+pendingSuffix), s.path(reapedDir, batch.ID+doneSuffix)
	if _, err := s.format(reapedDir); err != nil {
		return err
	}
	// The rename needs no free space, so a full disk cannot lose the copies.
	if err := os.Rename(pending, done); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(batch.Copies) == 0 {
		return os.Remove(done)
	}
	ids := s.batchIDs(doneSuffix)
	for _, id := range ids[:max(0, len(ids)-maxBatches)] {
		_ = os.Remove(s.path(reapedDir, id+doneSuffix))
	}
	return writeJSON(done, batch)
}

// Interrupted reports, without a lock, that a reap or an undo is under way or was cut off.
func (s *Store) Interrupted() bool {
	return len(s.batchIDs(pendingSuffix)) > 0 || len(s.batchIDs(undoingSuffix)) > 0
}

// Pending lists the batches of reaps that were cut off.
func (s *Store) Pending() ([]Batch, error) {
	return s.batches(s.batchIDs(pendingSuffix), pendingSuffix)
}

// Undoing lists the batches whose undo was cut off.
func (s *Store) Undoing() ([]Batch, error) { return s.batches(s.batchIDs(undoingSuffix), doneSuffix) }

// BeginUndo notes that a batch is being put back. Without room for the note, the undo can still go on.
func (s *Store) BeginUndo(batch Batch) {
	if note, err := os.OpenFile(s.path(reapedDir, batch.ID+undoingSuffix), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = note.Close()
	}
}

// EndUndo notes that no file of a batch is half written.
func (s *Store) EndUndo(batch Batch) { _ = os.Remove(s.path(reapedDir, batch.ID+undoingSuffix)) }

// Undoable yields the finished reaps, newest first. It needs no lock.
func (s *Store) Undoable() iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		for _, id := range slices.Backward(s.batchIDs(doneSuffix)) {
			if !yield(s.batch(id, doneSuffix)) {
				return
			}
		}
	}
}

// KeepAside takes a damaged batch out of use, and returns where its file is kept for a person to look at.
func (s *Store) KeepAside(batch Batch) (string, error) {
	return batch.Damaged + damagedSuffix, os.Rename(batch.Damaged, batch.Damaged+damagedSuffix)
}

func (s *Store) batches(ids []string, suffix string) ([]Batch, error) {
	var batches []Batch
	for _, id := range ids {
		batch, err := s.batch(id, suffix)
		if err != nil {
			return batches, err
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

// batch fails only where the whole state folder cannot be used.
func (s *Store) batch(id, suffix string) (Batch, error) {
	if _, err := s.format(reapedDir); err != nil {
		return Batch{}, err
	}
	path := s.path(reapedDir, id+suffix)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Batch{ID: id}, nil
	}
	if err != nil {
		return Batch{}, err
	}
	var batch Batch
	nameless := func(saved Copy) bool { return len(saved.Path) == 0 }
	if !info.Mode().IsRegular() || readJSON(path, &batch) != nil || batch.ID == "" || slices.ContainsFunc(batch.Copies, nameless) {
		batch = Batch{Damaged: path}
	}
	batch.ID = id
	return batch, nil
}

func (s *Store) batchIDs(suffix string) []string {
	entries, _ := os.ReadDir(s.path(reapedDir))
	var ids []string
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == suffix && !strings.HasPrefix(name, ".") {
			ids = append(ids, strings.TrimSuffix(name, suffix))
		}
	}
	return ids
}
