package history

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

// Cached is a document of the state folder, of type Stored, that is read and decoded only when its file has changed.
type Cached[Stored, Value any] struct {
	store  *Store
	name   string
	decode func(Stored) Value

	mu   sync.Mutex
	last cached[Value]
}

// NewCached reads nothing yet.
func NewCached[Stored, Value any](store *Store, name string, decode func(Stored) Value) *Cached[Stored, Value] {
	return &Cached[Stored, Value]{store: store, name: name, decode: decode}
}

// Read returns the zero value for a missing file, and with an error. The caller must not change what it returns.
func (c *Cached[Stored, Value]) Read() (value Value, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(c.store.path(c.name))
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	if !unchanged(c.last.info, info) {
		stored, err := Read[Stored](c.store, c.name)
		if err != nil {
			return value, err
		}
		c.last = cached[Value]{info, c.decode(stored)}
	}
	return c.last.value, nil
}
