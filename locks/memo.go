package locks

import (
	"time"

	"agentwall/proc"
)

// memo remembers what was made of files, until they change or go unused.
type memo[T any] struct{ now, before map[string]remembered[T] }

type remembered[T any] struct {
	file  proc.File
	value T
}

// get remembers nothing in a nil memo.
func (m *memo[T]) get(key string, file proc.File, compute func() T) T {
	if m == nil {
		return compute()
	}
	old, ok := m.now[key]
	if !ok {
		old, ok = m.before[key]
	}
	if !ok || old.file != file {
		old = remembered[T]{file: file, value: compute()}
		if time.Since(file.ModTime).Abs() < settled {
			return old.value
		}
	}
	if m.now == nil {
		m.now = map[string]remembered[T]{}
	}
	m.now[key] = old
	return old.value
}

// forget makes the next get compute its value again.
func (m *memo[T]) forget(key string) {
	delete(m.now, key)
	delete(m.before, key)
}

func (m *memo[T]) turn() { m.before, m.now = m.now, make(map[string]remembered[T], len(m.now)) }
