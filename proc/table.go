// Package proc reads processes from the kernel: the table, identities, open
// files, kernel locks, mounts and exits. It also holds the one function that
// signals. System calls sit in small files for each OS, and the parsers beside
// them build everywhere, so that they are tested everywhere.
package proc

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

// youth is how long a process is reread at every tick, since a fork is soon followed by an exec.
const youth = 5 * time.Second

// Entry is a process with the program that it runs.
type Entry struct {
	Process
	Program Program
	// Revision changes whenever Program is read anew.
	Revision int
	// Marked says that Program has one of the variables that Want counts as marks.
	Marked bool
	// readAs is the name that it had then, or "" if it must be read again.
	readAs string
	// clock is its CPU clock from just before TickLightly last read it.
	clock time.Duration
	// inner has its numbers in the pid namespaces below ours, once they have been read.
	inner     []int
	innerRead bool
}

// Want says which parts of a program are worth reading.
type Want struct {
	// Env names the variables to keep. No other is ever copied.
	Env map[string]bool
	// Marks are those among them that agents give their children.
	Marks []string
	// Argv picks the executables, besides interpreters, whose arguments are read.
	Argv func(base string) bool
}

// Table is the machine's processes, kept up to date cheaply. It is not safe for concurrent use.
type Table struct {
	kernel  Kernel
	want    Want
	entries map[int]*Entry
	changed []int
	// young has the pids of the processes that have started lately, so that a tick need not go through all.
	young map[int]bool
	// inside indexes processes by their inner numbers. It is nil until it is needed.
	inside map[int][]*Entry
	cursor cursor
}

// NewTable returns an empty table.
func NewTable(kernel Kernel, want Want) *Table {
	return &Table{kernel: kernel, want: want, entries: map[int]*Entry{}, young: map[int]bool{}}
}

// Scan lists every process anew. With reread, programs are read again too,
// which notices an exec that kept the process's name.
func (t *Table) Scan(reread bool) error {
	t.cursor.reset(t.kernel.LastPID())
	processes, err := t.kernel.Processes()
	if err != nil {
		return err
	}
	old := t.entries
	t.entries, t.inside = make(map[int]*Entry, len(processes)), nil
	t.changed = slices.AppendSeq(t.changed, maps.Keys(old))
	var unread []*Entry
	now := t.kernel.Now()
	for _, p := range processes {
		e := merge(old[p.PID], p)
		t.entries[p.PID], t.changed = e, append(t.changed, p.PID)
		t.noteAge(e, now)
		if e != old[p.PID] || reread || e.mayHaveExeced(now) {
			unread = append(unread, e)
		}
	}
	inParallel(len(unread), func(i int, _ *buffer) { t.readProgram(unread[i]) })
	return nil
}

// Tick rereads the tracked pids and probes those allocated since the last
// tick. Other entries may be out of date until the next Scan.
func (t *Table) Tick(tracked map[int]bool) error {
	fresh, ok := t.cursor.advance(t.kernel.LastPID(), len(t.entries))
	if !ok {
		if err := t.Scan(false); err != nil {
			return err
		}
	}
	for _, pid := range t.due(fresh, tracked) {
		t.lookup(pid, true)
	}
	return nil
}

// TickLightly is Tick, but leaves out the processes that have not run since it last read them. Such a process can only
// have got a new parent, or lost memory. It lists the pids that it has read, and does nothing if a Scan is needed.
func (t *Table) TickLightly(tracked map[int]bool) (read []int, ok bool) {
	fresh, ok := t.cursor.advance(t.kernel.LastPID(), len(t.entries))
	if !ok {
		return nil, false
	}
	for _, pid := range t.due(fresh, tracked) {
		clock := t.kernel.CPUClock(pid)
		if e := t.entries[pid]; e != nil && clock != 0 && clock == e.clock {
			continue
		}
		if e, _ := t.lookup(pid, true); e != nil {
			e.clock = clock
		}
		read = append(read, pid)
	}
	return read, true
}

// due lists the pids that a tick reads: the fresh ones, and those of the tracked and the young processes.
func (t *Table) due(fresh []int, tracked map[int]bool) []int {
	due, born := fresh, t.kernel.Now().Add(-youth)
	for pid := range tracked {
		if t.entries[pid] != nil {
			due = append(due, pid)
		}
	}
	for pid := range t.young {
		if e := t.entries[pid]; e != nil && e.Started.After(born) {
			due = append(due, pid)
		} else {
			delete(t.young, pid)
		}
	}
	slices.Sort(due)
	return slices.Compact(due)
}

// noteAge keeps a young process among those that every tick rereads.
func (t *Table) noteAge(e *Entry, now time.Time) {
	if now.Sub(e.Started) < youth {
		t.young[e.PID] = true
	}
}

// Lookup reads one pid now, and brings the table in line with what it finds.
// A known process keeps its Program, which changes only at a Scan or a Tick.
func (t *Table) Lookup(pid int) (*Entry, Presence) { return t.lookup(pid, false) }

func (t *Table) lookup(pid int, reread bool) (*Entry, Presence) {
	p, presence := t.kernel.Lookup(pid)
	old := t.entries[pid]
	t.changed = append(t.changed, pid)
	if presence != Present {
		delete(t.entries, pid)
		return nil, presence
	}
	entry, now := merge(old, p), t.kernel.Now()
	t.entries[pid] = entry
	t.noteAge(entry, now)
	if entry != old || reread && entry.mayHaveExeced(now) {
		t.readProgram(entry)
		if entry != old && t.inside != nil {
			t.readInner(entry)
			t.indexInner(entry)
		}
	}
	return entry, presence
}

// merge updates an entry in place where it is still the same process.
func merge(old *Entry, p Process) *Entry {
	if old == nil || old.Identity != p.Identity {
		return &Entry{Process: p}
	}
	old.Process = p
	return old
}

func (e *Entry) mayHaveExeced(now time.Time) bool {
	return e.Comm != e.readAs || now.Sub(e.Started) < youth
}

func (t *Table) readProgram(e *Entry) {
	if e.readAs = e.Comm; e.Kernel || e.Zombie {
		return
	}
	var program Program
	var torn bool
	if !e.Private {
		program, torn = t.kernel.Program(e.PID, t.want)
	}
	if torn {
		e.readAs = ""
		return
	}
	// A process that is exiting has no program any more, and is still what it was.
	if program.Exe != "" || e.Revision == 0 {
		e.Program = program
		e.Marked = program.Env != nil && slices.ContainsFunc(t.want.Marks, func(name string) bool { return program.Env[name] != "" })
		e.Revision++
	}
}

// Get returns the entry for a pid as last read, or nil.
func (t *Table) Get(pid int) *Entry { return t.entries[pid] }

// Find returns the entry of a running process, or nil.
func (t *Table) Find(id Identity) *Entry {
	if e := t.entries[id.PID]; e != nil && e.Identity == id && !e.Zombie {
		return e
	}
	return nil
}

// Entries is every process by pid. The caller must not change the map.
func (t *Table) Entries() map[int]*Entry { return t.entries }

// Parent returns a process's parent, or nil.
func (t *Table) Parent(e *Entry) *Entry {
	if parent := t.entries[e.PPID]; parent != nil && parent.IsParentOf(&e.Process) {
		return parent
	}
	return nil
}

// Ancestors lists a process's parent, its parent, and so on.
func (t *Table) Ancestors(e *Entry) []*Entry {
	var line []*Entry
	for e = t.Parent(e); e != nil && len(line) <= len(t.entries); e = t.Parent(e) {
		line = append(line, e)
	}
	return line
}

// TakeChanged lists the pids that have been read since the last call, those that have gone included. A pid may come twice.
func (t *Table) TakeChanged() []int {
	changed := t.changed
	t.changed = nil
	return changed
}

// buffer is scratch space for reading one kernel file.
type buffer struct {
	bytes []byte
	// lastEnv is what was made of lastKept, the wanted variables of the last environment. Kept is room for the next one's.
	lastEnv        map[string]string
	lastKept, kept []byte
}

var buffers = sync.Pool{New: func() any { return &buffer{bytes: make([]byte, 8192)} }}

// inParallel spreads many small kernel reads over a few cores.
func inParallel(n int, work func(i int, buf *buffer)) {
	workers := min(runtime.GOMAXPROCS(0), 4, n/128+1)
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			buf := buffers.Get().(*buffer)
			defer buffers.Put(buf)
			for i := w; i < n; i += workers {
				work(i, buf)
			}
		})
	}
	wg.Wait()
}
