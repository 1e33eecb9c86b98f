// Package watch runs the engine's three stages: it scans, derives the rows, and records the news in the ledger.
// It does so once for a command, or in a loop for a watcher.
package watch

import (
	"maps"
	"slices"
	"sync"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/bystander"
	"agentwall/model/figures"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/model/project"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/tree"
	"agentwall/model/usage"
	"agentwall/model/world"
	"agentwall/proc"
)

// Engine looks at one scope. It is safe for concurrent use.
type Engine struct {
	Kernel proc.Kernel
	Scope  scan.Scope
	Agents world.Agents
	Store  *history.Store
	Ledger *ledger.Book
	// Projects finds the projects of folders.
	Projects *project.Finder
	// Progress is that of a running Watch.
	Progress Progress

	// usage and tracker are nil unless CountUsage was called.
	usage   *usage.Index
	tracker *usage.Tracker

	wake  model.Nudge
	pulse pulse

	mu        sync.Mutex
	scanner   *scan.Scanner
	leftovers bystander.Leftovers
	figures   figures.Reader
	headline  headline
	// memory and last are what one scan hands to the next.
	memory rows.Memory
	last   lastScan
	// watch is nil unless the engine is watching.
	watch *world.Watch
}

// New is the one constructor, for the program and the tests. It touches nothing yet. State is the state folder.
func New(kernel proc.Kernel, scope scan.Scope, known []agents.Agent, state string) *Engine {
	store, scanner := history.Open(state), scan.New(kernel, scope, known, state)
	store.Guard, store.Home = scope.Bounds().Check, scope.Home
	projects := project.NewFinder(store)
	return &Engine{
		Kernel: kernel, Scope: scope, Agents: known, Store: store, Ledger: ledger.Open(store, kernel), Projects: projects,
		wake: model.NewNudge(), scanner: scanner, figures: figures.Reader{Kernel: kernel, Panes: &scanner.Panes, Projects: projects},
	}
}

// Look scans the machine and derives its sessions. It changes nothing, not even the state folder.
func (e *Engine) Look(query scan.Query) *rows.Result {
	e.mu.Lock()
	defer e.mu.Unlock()
	began := time.Now()
	records, err := e.Ledger.Read()
	w := e.scanner.Scan(query, scan.Earlier{Records: records, Tracked: e.last.Tracked})
	if err != nil {
		w.Problems = slices.Insert(w.Problems, 0, model.Problem{Message: err.Error()})
	}
	w.Watch = e.watchSoFar(w.Time)

	forest := rows.Group(w, records, e.memory)
	w.Claims = nil // the sessions have copies, and thousands of claims take much memory
	draft := rows.NewDraft(forest, records, e.leftovers.InUse(e.Bystanders(forest), query.Depth))
	answers := e.scanner.Answer(w, draft.Questions)
	result := draft.Finish(answers, e.memory)

	e.memory = result.Memory
	e.last = e.last.followedBy(scan.Reading{World: w, Tracked: result.Tracked(), Questions: draft.Questions, Answers: answers}, records)
	logScan(result, query.Depth, time.Since(began))
	return result
}

// Record writes what is new in a result to the ledger and the history.
func (e *Engine) Record(result *rows.Result) error {
	e.Projects.Save()
	_, err := e.Ledger.Write(transitions(result)...)
	return err
}

// record also reports that another scan is due soon: there is news to show, or an ending waits to be logged.
func (e *Engine) record(result *rows.Result) (unsettled bool, err error) {
	e.Projects.Save()
	changed, err := e.Ledger.WriteOrKeep(transitions(result)...)
	return changed || result.Records.Unsettled(), err
}

// Show is a result as a snapshot, with its figures. Depth is that of the result's scan.
func (e *Engine) Show(result *rows.Result, depth scan.Depth) model.Snapshot {
	return e.show(result, depth, func(*model.Snapshot) {})
}

// show lets complete add the rows that the scan has left out.
func (e *Engine) show(result *rows.Result, depth scan.Depth, complete func(*model.Snapshot)) model.Snapshot {
	e.mu.Lock()
	defer e.mu.Unlock()
	snapshot := e.figures.Snapshot(result, depth)
	complete(&snapshot)
	snapshot.Watching, snapshot.Headline = e.Store.Watching(), e.headline.of(snapshot, result.Records, e.Store)
	return snapshot
}

// Bystanders finds what a stop of a scan's processes must not signal.
func (e *Engine) Bystanders(forest *tree.Forest) bystander.Finder {
	return bystander.Finder{Kernel: e.Kernel, Scope: e.Scope, Forest: forest}
}

// keepExits is how long an exit that the kernel reported is kept. By then it has long been logged.
const keepExits = time.Minute

// BeginWatching makes later results a watcher's, which tell of endings. The gap is the time in which nobody watched.
func (e *Engine) BeginWatching(gap history.Gap) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watch = &world.Watch{Began: e.Kernel.Now(), Gap: gap, Exits: map[proc.Identity]proc.Death{}}
}

func (e *Engine) endWatching() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watch = nil
}

// NoteExit tells a watching engine how and when a process ended.
func (e *Engine) NoteExit(death proc.Death) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.watch != nil {
		e.watch.Exits[death.Identity] = death
	}
}

// watchSoFar is a copy for one world, which later exits do not change.
func (e *Engine) watchSoFar(now time.Time) *world.Watch {
	if e.watch == nil {
		return nil
	}
	soFar := *e.watch
	soFar.Exits, soFar.Pause = maps.Clone(soFar.Exits), e.pulse.beat()
	maps.DeleteFunc(e.watch.Exits, func(_ proc.Identity, death proc.Death) bool { return now.Sub(death.Time) > keepExits })
	return &soFar
}
