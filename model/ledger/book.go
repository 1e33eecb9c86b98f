package ledger

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

// Book reads and writes the ledger of one state folder, which other agentwalls may write too. It is safe for concurrent use.
type Book struct {
	store  *history.Store
	kernel proc.Kernel
	file   *history.Cached[storedFile, Records]
}

// Open touches nothing.
func Open(store *history.Store, kernel proc.Kernel) *Book {
	return &Book{store: store, kernel: kernel, file: history.NewCached(store, fileName, storedFile.decode)}
}

// Read returns this machine's records. With an error there are none.
func (b *Book) Read() (Records, error) {
	all, err := b.file.Read()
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
	current, _ := b.file.Read() // Amend deals with a file that cannot be read
	if trial := b.edit(current, transitions); !trial.changed && len(trial.events) == 0 {
		return false, nil
	}
	err = history.Amend(b.store, fileName, func(file *storedFile) []model.Event {
		done := b.edit(file.decode(), transitions)
		*file = toStore(done.records, done.now)
		for _, name := range done.effective {
			slog.Debug("transition", "name", name)
		}
		return done.events
	})
	return err == nil, err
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
