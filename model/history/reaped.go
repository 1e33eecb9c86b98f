package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentwall/model"
)

const (
	reapedDir = "reaped"
	// A batch is pending from before the first file is touched until the last is dealt with.
	pendingSuffix = ".pending"
	doneSuffix    = ".json"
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
}

// Batch is the files of one reap.
type Batch struct {
	ID   string       `json:"id"`
	Time model.Moment `json:"time"`
	// Cause is set for a reap that was part of something else: "resuming billing".
	Cause  string `json:"cause,omitempty"`
	Copies []Copy `json:"copies"`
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

// Interrupted reports, without a lock, that a reap is under way or was cut off.
func (s *Store) Interrupted() bool { return len(s.batchIDs(pendingSuffix)) > 0 }

// Pending lists the batches of reaps that were cut off.
func (s *Store) Pending() ([]Batch, error) {
	var batches []Batch
	for _, id := range s.batchIDs(pendingSuffix) {
		batch, err := s.batch(id, pendingSuffix)
		if err != nil {
			return batches, err
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

// LastBatch is the reap that undo would put back. It has no copies if there is none.
func (s *Store) LastBatch() (Batch, error) {
	ids := s.batchIDs(doneSuffix)
	if len(ids) == 0 {
		return Batch{}, nil
	}
	return s.batch(ids[len(ids)-1], doneSuffix)
}

func (s *Store) batch(id, suffix string) (Batch, error) {
	var batch Batch
	err := errors.Join(s.Check(), readJSON(s.path(reapedDir, id+suffix), &batch))
	batch.ID = id
	return batch, err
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
