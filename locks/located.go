package locks

import (
	"path/filepath"
	"time"
)

// missLife is how long a search that found nothing need not be repeated in full.
const missLife = time.Minute

// located is the outcome of a search for one file. The path is "" if there was none.
type located struct {
	path string
	// searched is when the last full search was made, and used when the outcome was last asked for.
	searched, used time.Time
}

// Locate gives the path of a file that is costly to search for, or "". A path is remembered for as long as its file is there.
// Missed tells the search that a full one has lately found nothing. A fresh scan remembers nothing.
func (r *Reader) Locate(key string, search func(missed bool) string) string {
	last, now := r.located[key], time.Now()
	switch {
	case last.path != "" && exists(last.path):
	case last.path == "" && now.Sub(last.searched) < missLife:
		last.path = search(true)
	default:
		last.path, last.searched = search(false), now
	}
	if r.located == nil {
		r.located = map[string]located{}
	}
	last.used = now
	r.located[key] = last
	return last.path
}

// FindBelow finds a name in any of the folders of a folder, or gives "". For a file that is missing scan after scan, it
// tries only the folders that have changed lately, so their number costs next to nothing.
func (r *Reader) FindBelow(dir, name string) string {
	return r.Locate(dir+"/*/"+name, func(missed bool) string {
		folders, _ := r.List(dir)
		if missed {
			folders = r.Searched("changed in "+dir, func() []string { return changedSince(dir, folders, time.Now().Add(-missLife)) })
		}
		for _, folder := range folders {
			if path := filepath.Join(dir, folder, name); exists(path) {
				return path
			}
		}
		return ""
	})
}

func changedSince(dir string, names []string, since time.Time) (changed []string) {
	for _, name := range names {
		if info, err := statTarget(filepath.Join(dir, name)); err == nil && info.ModTime().After(since) {
			changed = append(changed, name)
		}
	}
	return changed
}

func exists(path string) bool {
	_, err := statTarget(path)
	return err == nil
}

func (r *Reader) dropLocated(all bool) {
	for key, last := range r.located {
		if all || time.Since(last.used) > missLife {
			delete(r.located, key)
		}
	}
}
