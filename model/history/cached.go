package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"sync"

	"agentwall/model"
)

// Codec turns a document's bytes into its value, and back. It is never called by two goroutines at once.
type Codec[T any] interface {
	Decode(content []byte) (T, error)
	// Encode also gives the value that Decode would make of the content.
	Encode(value T) (content []byte, stored T, err error)
}

// JSON is the codec of a value that comes back from JSON as it went in.
type JSON[T any] struct{}

// Decode implements Codec.
func (JSON[T]) Decode(content []byte) (value T, err error) {
	err = json.Unmarshal(content, &value)
	return value, err
}

// Encode implements Codec.
func (JSON[T]) Encode(value T) (content []byte, stored T, err error) {
	content, err = json.Marshal(value)
	return append(content, '\n'), value, err
}

// Cached is a document of the state folder that is decoded only when someone else has changed it.
type Cached[T any] struct {
	store *Store
	name  string
	codec Codec[T]
	seed  maphash.Seed

	mu   sync.Mutex
	last cached[T]
	// digest is that of the bytes which the last value came from, or went to.
	digest uint64
}

// NewCached reads nothing yet.
func NewCached[T any](store *Store, name string, codec Codec[T]) *Cached[T] {
	return &Cached[T]{store: store, name: name, codec: codec, seed: maphash.MakeSeed()}
}

// Read returns the zero value for a missing file, and with an error. The caller must not change what it returns.
func (c *Cached[T]) Read() (value T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(c.store.path(c.name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return value, nil
	case err != nil:
		return value, err
	case unchanged(c.last.info, info):
		return c.last.value, nil
	}
	return c.load(info)
}

// load reads the file, whatever its size and time say. Info is from before the read, or nil.
func (c *Cached[T]) load(info fs.FileInfo) (value T, err error) {
	if err := c.store.Check(); err != nil {
		return value, err
	}
	path := c.store.path(c.name)
	content, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	if digest := maphash.Bytes(c.seed, content); digest != c.digest {
		decoded, err := c.codec.Decode(content)
		if err != nil {
			return value, fmt.Errorf("%s is %w: %w", path, errDamaged, err)
		}
		c.last.value, c.digest = decoded, digest
	}
	c.last.info = info
	return c.last.value, nil
}

// Amend does for this document what the function Amend does for any, and returns what is now stored.
// The change must make a new value, and leave the one that it is given alone.
func (c *Cached[T]) Amend(change func(T) (T, []model.Event)) (stored T, err error) {
	unlock, err := c.store.lockWriting()
	if err != nil {
		return stored, err
	}
	defer unlock()
	c.mu.Lock()
	value, err := c.load(nil)
	c.mu.Unlock()
	if errors.Is(err, errDamaged) {
		err = setAside(c.store.path(c.name))
	}
	if err != nil {
		return stored, err
	}
	value, events := change(value)
	if err := c.store.append(events); err != nil {
		return stored, err
	}
	content, stored, err := c.encode(value)
	if err != nil {
		return stored, err
	}
	return stored, replace(c.store.path(c.name), content)
}

// encode remembers the value for whenever the file proves to hold the content.
func (c *Cached[T]) encode(value T) (content []byte, stored T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if content, stored, err = c.codec.Encode(value); err == nil {
		c.last, c.digest = cached[T]{value: stored}, maphash.Bytes(c.seed, content)
	}
	return content, stored, err
}
