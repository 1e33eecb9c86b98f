package project

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

const (
	// worktreesFile remembers the projects of worktrees, since nothing else does once git has removed one.
	worktreesFile = "worktrees.json"
	mostWorktrees = 1000
)

// worktree is a checkout that lies outside its project's root.
type worktree struct {
	Path string `json:"path"`
	Root string `json:"project_root"`
}

// Finder finds the places of folders, and reads each only once. It is safe for concurrent use.
type Finder struct {
	store *history.Store

	// mu is never held while a file is read, since a read on a dead mount may not return.
	mu     sync.Mutex
	places map[string]Place
	// worktrees are the stored ones and the unsaved ones, oldest first. They are nil until they are needed.
	worktrees, unsaved []worktree
}

// NewFinder touches nothing yet.
func NewFinder(store *history.Store) *Finder {
	return &Finder{store: store, places: map[string]Place{}}
}

// Find gives the place of a folder, which need not exist any more. A path that is not absolute has none.
func (f *Finder) Find(dir string) Place {
	if !filepath.IsAbs(dir) {
		return Place{}
	}
	f.mu.Lock()
	place, known := f.places[dir]
	f.mu.Unlock()
	if !known {
		place = f.read(filepath.Clean(dir))
		f.mu.Lock()
		f.places[dir] = place
		f.mu.Unlock()
	}
	return place
}

// Forget makes Find read each folder again, as a branch may have changed.
func (f *Finder) Forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.places)
}

func (f *Finder) read(dir string) Place {
	if _, err := os.Stat(dir); err != nil {
		return Place{Project: f.projectOfMissing(dir)}
	}
	place, inRepository := readPlace(dir)
	if !inRepository {
		return Place{Project: ByPath(resolved(dir))}
	}
	if place.Checkout != "" && !proc.Within(resolved(place.Checkout), place.Project.Root) {
		f.note(worktree{place.Checkout, place.Project.Root})
	}
	return place
}

func (f *Finder) projectOfMissing(dir string) Project {
	for _, w := range slices.Backward(f.knownWorktrees()) {
		if proc.Within(dir, w.Path) {
			return Project{w.Root}
		}
	}
	if around, inRepository := readPlace(dir); inRepository {
		return around.Project
	}
	return ByPath(dir)
}

func (f *Finder) knownWorktrees() []worktree {
	f.mu.Lock()
	known := f.worktrees
	f.mu.Unlock()
	if known != nil {
		return known
	}
	// Without the file, a deleted worktree is merely a project by itself.
	stored, _ := history.Read[[]worktree](f.store, worktreesFile)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.worktrees == nil {
		f.worktrees = append([]worktree{}, slices.DeleteFunc(stored, func(w worktree) bool { return w.Path == "" || w.Root == "" })...)
	}
	return f.worktrees
}

func (f *Finder) note(w worktree) {
	if slices.Contains(f.knownWorktrees(), w) {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.worktrees, f.unsaved = with(f.worktrees, w), append(f.unsaved, w)
}

// with is a new list that ends with w, and has no other entry for its path.
func with(list []worktree, w worktree) []worktree {
	list = append(slices.DeleteFunc(slices.Clone(list), func(old worktree) bool { return old.Path == w.Path }), w)
	return list[max(0, len(list)-mostWorktrees):]
}

// Save stores the worktrees that were found since the last call. It writes nothing if there are none.
func (f *Finder) Save() {
	f.mu.Lock()
	unsaved := f.unsaved
	f.unsaved = nil
	f.mu.Unlock()
	if len(unsaved) == 0 {
		return
	}
	// The ledger reports a state folder that cannot be written.
	_ = history.Amend(f.store, worktreesFile, func(stored *[]worktree) []model.Event {
		for _, w := range unsaved {
			*stored = with(*stored, w)
		}
		return nil
	})
}
