package proc

import (
	"maps"
	"slices"
)

// NumberedInside lists the running processes that have this number in a pid namespace below ours.
// A process's numbers never change, so each is read once, and none before the first question.
func (t *Table) NumberedInside(pid int) []*Entry {
	if t.inside == nil {
		t.inside = map[int][]*Entry{}
		all := slices.Collect(maps.Values(t.entries))
		inParallel(len(all), func(i int, _ *buffer) { t.readInner(all[i]) })
		for _, e := range all {
			t.indexInner(e)
		}
	}
	var running []*Entry
	for _, e := range t.inside[pid] {
		if now, _ := t.Lookup(e.PID); now == e && !e.Zombie {
			running = append(running, e)
		}
	}
	slices.SortFunc(running, func(a, b *Entry) int { return a.PID - b.PID })
	return running
}

// Nested reports, once NumberedInside has been asked, that a process is in a pid namespace below ours.
func (e *Entry) Nested() bool { return len(e.inner) > 0 }

func (t *Table) readInner(e *Entry) {
	if !e.innerRead && !e.Kernel {
		e.inner, e.innerRead = t.kernel.InnerPIDs(e.PID), true
	}
}

func (t *Table) indexInner(e *Entry) {
	for _, pid := range e.inner {
		t.inside[pid] = append(t.inside[pid], e)
	}
}
