package locks

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

const (
	maxWatches = 512
	maxTouched = 4096
)

// Watcher hints that claims may have changed. It is never more than a hint:
// the caller also rescans on a timer, which is all that is left when watches run out.
type Watcher struct {
	Changed chan struct{}

	notify  *fsnotify.Watcher
	failure error
	watched map[string]uint64 // the inode that each folder had

	mu     sync.Mutex
	places map[string][]Place
	// awaited are the folders on the way to a place.
	awaited map[string]bool
	touched []string
	// lost says that a file may have changed that is not among the touched.
	lost bool
}

// NewWatcher never fails. Where the system gives no watches, Sync reports that as a problem.
func NewWatcher() *Watcher {
	w := &Watcher{Changed: make(chan struct{}, 1), watched: map[string]uint64{}}
	if w.notify, w.failure = fsnotify.NewWatcher(); w.failure == nil {
		go w.relay()
	}
	return w
}

// Close ends all watches.
func (w *Watcher) Close() {
	if w.notify != nil {
		_ = w.notify.Close()
	}
}

// hint never waits for the reader. Hints that pile up are merged.
func (w *Watcher) hint() {
	select {
	case w.Changed <- struct{}{}:
	default:
	}
}

func (w *Watcher) relay() {
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			if w.matters(event.Name) {
				w.hint()
			}
		case _, open := <-w.notify.Errors: // an overflow: anything may have changed
			if !open {
				return
			}
			w.noteLoss()
		}
	}
}

func (w *Watcher) noteLoss() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lost = true
	w.hint()
}

func (w *Watcher) matters(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := filepath.Base(path)
	if !slices.ContainsFunc(w.places[filepath.Dir(path)], func(p Place) bool { return p.Holds(name) }) {
		return w.awaited[path]
	}
	if len(w.touched) < maxTouched {
		w.touched = append(w.touched, path)
	} else {
		w.lost = true
	}
	return true
}

// Touched lists claim files that have changed since the last call. Lost says that it may have left some out, as it does
// in a storm and before a folder's watch has begun.
func (w *Watcher) Touched() (paths []string, lost bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	paths, lost = w.touched, w.lost
	w.touched, w.lost = nil, false
	return paths, lost
}

// Sync watches exactly these places. For a folder that is missing it watches
// the nearest one above, and a folder that was replaced is watched anew.
func (w *Watcher) Sync(places []Place) []Problem {
	if w.failure != nil {
		return polling(w.failure)
	}
	byDir, awaited, wanted := map[string][]Place{}, map[string]bool{}, map[string]uint64{}
	for _, place := range places {
		byDir[place.Dir] = append(byDir[place.Dir], place)
		for dir := place.Dir; !awaited[dir]; dir = filepath.Dir(dir) {
			awaited[dir] = true
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				wanted[dir] = describe(dir, info).Inode
				break
			}
		}
	}
	w.mu.Lock()
	w.places, w.awaited = byDir, awaited
	w.mu.Unlock()

	active := w.notify.WatchList()
	for dir, inode := range w.watched {
		if wanted[dir] != inode || !slices.Contains(active, dir) {
			_ = w.notify.Remove(dir) // a folder that has gone took its watch along
			delete(w.watched, dir)
		}
	}
	var failure error
	for _, dir := range slices.Sorted(maps.Keys(wanted)) {
		if _, has := w.watched[dir]; has {
			continue
		}
		if err := w.add(dir); err == nil {
			w.watched[dir] = wanted[dir]
		} else if !missing(err) && !os.IsPermission(err) {
			failure = err
		}
	}
	if failure != nil {
		return polling(failure)
	}
	return nil
}

func (w *Watcher) add(dir string) error {
	if len(w.watched) >= maxWatches {
		return fmt.Errorf("more than %d folders", maxWatches)
	}
	if runtime.GOOS == "darwin" {
		if err := fitForKqueue(dir); err != nil {
			return err
		}
	}
	before := len(w.notify.WatchList())
	if err := w.notify.Add(dir); err != nil {
		return err
	}
	// Something may have been written before the watch began. A second name for a watched folder adds no watch.
	if len(w.notify.WatchList()) > before {
		w.noteLoss()
	}
	return nil
}

func polling(err error) []Problem {
	return []Problem{{Message: "cannot watch every folder (" + limitOf(err) + "), so some changes show only at the next refresh"}}
}

// limitOf names the limit that was hit. The errors of inotify speak of a full disk and of open files instead.
func limitOf(err error) string {
	switch {
	case runtime.GOOS != "linux":
	case errors.Is(err, syscall.ENOSPC):
		return "this user's inotify watches are used up: raise the sysctl fs.inotify.max_user_watches"
	case errors.Is(err, syscall.EMFILE):
		return "this user's inotify instances are used up: raise the sysctl fs.inotify.max_user_instances, or else `ulimit -n`"
	}
	return Cause(err)
}
