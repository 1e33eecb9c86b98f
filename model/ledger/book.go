package ledger

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

// Book reads and writes the ledger of one state folder, which other agentwalls may write too. It is safe for concurrent use.
type Book struct {
	store  *history.Store
	kernel proc.Kernel
	file   *history.Cached[Records]

	mu sync.Mutex
	// memory is nil unless KeepInMemory was called.
	memory *memory
}

// Open touches nothing.
func Open(store *history.Store, kernel proc.Kernel) *Book {
	return &Book{store: store, kernel: kernel, file: history.NewCached(store, fileName, &codec{})}
}

// KeepInMemory is for a watcher. From now on the book remembers its records, so that they outlast the file.
func (b *Book) KeepInMemory() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.memory = &memory{}
}

// readAll returns the records of every machine, and whether the file lacks some of what is known.
func (b *Book) readAll() (all Records, unsaved bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	stored, err := b.file.Read()
	switch {
	case b.memory == nil:
		return stored, false, err
	case err != nil:
		return b.memory.records, len(b.memory.records) > 0, err
	}
	all = b.memory.merge(stored, b.store.Made())
	return all, b.memory.unsaved, nil
}

// Read returns this machine's records. With an error there are only those that are kept in memory.
func (b *Book) Read() (Records, error) {
	all, _, err := b.readAll()
	here := b.kernel.Machine()
	for _, r := range all {
		if r.foreign(here) {
			own := maps.Clone(all)
			maps.DeleteFunc(own, func(_ string, r Record) bool { return r.foreign(here) })
			return own, err
		}
	}
	return all, err
}

// Transition is one named way in which the ledger changes.
type Transition interface {
	apply(*edit)
}

// Write applies some transitions in order and under one lock, and logs the events that they make.
// It reports whether anything changed. Nearly always nothing does, so the transitions are tried on what was last read first.
func (b *Book) Write(transitions ...Transition) (changed bool, err error) {
	current, _, _ := b.readAll() // save deals with a file that cannot be read
	if !b.edit(current, transitions).hasNews() {
		return false, nil
	}
	err = b.save(transitions)
	return err == nil, err
}

// WriteOrKeep is Write for what a watcher has seen. If the book is kept in memory, the transitions take effect even
// with an error: the records and the events wait there, and each later call tries to save them.
func (b *Book) WriteOrKeep(transitions ...Transition) (changed bool, err error) {
	current, unsaved, _ := b.readAll() // save deals with a file that cannot be read
	if changed = b.edit(current, transitions).hasNews(); !changed && !unsaved {
		return false, nil
	}
	if err = b.save(transitions); err == nil {
		return changed, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.memory == nil {
		return false, err
	}
	done := b.edit(b.memory.records, transitions)
	b.memory.records, b.memory.unsaved = done.records, true
	if done.changed {
		b.memory.records = asIfStored(done.records, done.now)
	}
	b.store.LogLater(done.events...)
	return changed, err
}

// save applies the transitions to the file, together with what has waited in memory.
func (b *Book) save(transitions []Transition) error {
	saved, err := b.file.Amend(func(stored Records) (Records, []model.Event) {
		done := b.edit(b.withMemory(stored), transitions)
		for _, name := range done.effective {
			slog.Debug("transition", "name", name)
		}
		return toStore(done.records, done.now), done.events
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil && b.memory != nil {
		*b.memory = memory{records: saved, stored: saved, folderMade: b.memory.folderMade}
	}
	return err
}

func (b *Book) withMemory(stored Records) Records {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.memory == nil {
		return stored
	}
	return b.memory.merge(stored, b.store.Made())
}

func (b *Book) edit(records Records, transitions []Transition) *edit {
	e := &edit{records: records, now: b.kernel.Now(), here: b.kernel.Machine(), kernel: b.kernel}
	for _, e.current = range transitions {
		e.current.apply(e)
	}
	return e
}

// edit is the ledger while transitions are applied to it. The records are copied at the first change.
type edit struct {
	records Records
	now     time.Time
	here    proc.Machine
	kernel  proc.Kernel

	changed bool
	events  []model.Event
	// current is the transition that is being applied, and effective names each that has changed a record.
	current   Transition
	effective []string
}

func (e *edit) hasNews() bool { return e.changed || len(e.events) > 0 }

func (e *edit) put(id string, r Record) {
	if old, known := e.records[id]; !known || !sameWhenStored(old, r) {
		e.beforeChanging(id)
		e.records[id] = r
	}
}

func (e *edit) forget(id string) {
	if _, known := e.records[id]; known {
		e.beforeChanging(id)
		delete(e.records, id)
	}
}

func (e *edit) beforeChanging(id string) {
	if !e.changed {
		shared := e.records
		e.records, e.changed = make(Records, len(shared)+1), true
		maps.Copy(e.records, shared)
	}
	e.effective = append(e.effective, fmt.Sprintf("%T %s", e.current, id))
}

func (e *edit) anyRunning(processes []proc.Identity) bool {
	return slices.ContainsFunc(processes, func(id proc.Identity) bool { return proc.IsRunning(e.kernel, id) })
}
