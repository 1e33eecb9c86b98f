package scan

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

const (
	fullEvery = time.Minute
	// gather lets the files of one change, or the deaths of one sweep, arrive before they are read.
	gather = 5 * time.Millisecond
	// settlePoll is the refresh while an ending waits to be logged.
	settlePoll = 250 * time.Millisecond
	// restFactor keeps a storm of changes from taking more than a fifth of a core.
	restFactor = 4
	maxRest    = time.Second
)

// ErrQuit is the cause to cancel a watch with when a person asked it to end, as opposed to a signal.
var ErrQuit = errors.New("quit")

// Refresh makes a running Watch scan in full now.
func (s *Scanner) Refresh() { s.wake.Send() }

// watch is the state of a running Watch.
type watch struct {
	*Scanner
	folders *locks.Watcher
	exits   map[proc.Identity]proc.ExitWatch
	died    model.Nudge
	// places are those that folders was last given, and unwatched what it said to that.
	places    []locks.Place
	unwatched []model.Problem
	// hinted is false when only the timer asked for this scan.
	hinted bool
}

// Watch publishes a snapshot at every refresh, and at once when a claim changes
// or an owner exits. It records what it sees, and returns when ctx ends.
func (s *Scanner) Watch(ctx context.Context, kind history.WatcherKind, refresh time.Duration, publish func(model.Snapshot)) {
	w := &watch{Scanner: s, folders: locks.NewWatcher(), exits: map[proc.Identity]proc.ExitWatch{}, died: model.NewNudge()}
	defer w.folders.Close()
	defer w.followOwners(nil)
	heartbeat, gap, stateErr := s.store.StartHeartbeat(kind)
	if stateErr == nil {
		defer func() { heartbeat.Stop(errors.Is(context.Cause(ctx), ErrQuit)) }()
	}
	s.setWatching(true, gap)

	beats := stateErr == nil
	for nextFull := time.Now(); ctx.Err() == nil; {
		began, depth := time.Now(), Tick
		if !began.Before(nextFull) {
			depth, nextFull, w.hinted = Full, began.Add(fullEvery), true
		}
		view := s.Scan(Query{Depth: depth, Touched: w.folders.Touched()})
		snapshot := view.Snapshot
		snapshot.Problems = append(snapshot.Problems, w.followFolders(view)...)
		if stateErr != nil {
			snapshot.Problems = append(snapshot.Problems, model.Problem{Message: "nothing is being recorded: " + safetext.Clean(stateErr.Error())})
		}
		w.followOwners(view.Rows)
		publish(snapshot)
		rest := min(maxRest, restFactor*time.Since(began))

		var unsettled bool
		if unsettled, stateErr = s.remember(); beats {
			heartbeat.Beat()
		}
		wait := refresh
		if unsettled {
			wait = min(refresh, settlePoll)
		}
		if w.pause(ctx, wait, rest) {
			nextFull = time.Now()
		}
	}
}

func (s *Scanner) setWatching(watching bool, gap history.Gap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life.watching, s.life.began, s.life.gap = watching, time.Now(), gap
}

// pause waits for a reason to scan, and reports that a full scan was asked for.
func (w *watch) pause(ctx context.Context, wait, rest time.Duration) (full bool) {
	rested, timer := time.Now().Add(rest), time.NewTimer(wait)
	defer timer.Stop()
	w.hinted = true
	select {
	case <-ctx.Done():
	case <-timer.C:
		w.hinted = false
	case <-w.wake:
		return true
	case <-w.died:
		time.Sleep(gather)
	case <-w.folders.Changed:
		time.Sleep(max(gather, time.Until(rested)))
	}
	return false
}

func (w *watch) followFolders(view *View) []model.Problem {
	var places []locks.Place
	for _, visited := range view.Places {
		if !visited.Sparse || visited.Claims > 0 {
			places = append(places, visited.Place)
		}
	}
	// A folder that appears or is replaced comes as a hint.
	if w.hinted || !slices.EqualFunc(places, w.places, func(a, b locks.Place) bool { return a.Dir == b.Dir }) {
		w.places, w.unwatched = places, w.folders.Sync(places)
	}
	return w.unwatched
}

// followOwners keeps one exit watch for each owner. Where the system gives none, the next refresh finds the death.
func (w *watch) followOwners(sessions []Row) {
	owners := map[proc.Identity]bool{}
	for _, row := range sessions {
		for _, owner := range row.Owners {
			if owners[owner] = true; w.exits[owner] != nil {
				continue
			}
			if exit, err := proc.WatchExit(owner); err == nil {
				w.exits[owner] = exit
				go w.await(exit)
			} else if errors.Is(err, proc.ErrGone) {
				w.died.Send()
			}
		}
	}
	for owner, exit := range w.exits {
		// One that let go of its claim may be about to exit, and how it does is worth knowing.
		if !owners[owner] && (sessions == nil || w.done(owner)) {
			exit.Close()
			delete(w.exits, owner)
		}
	}
}

func (w *watch) done(owner proc.Identity) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, noted := w.life.exits[owner]
	return noted || !w.last.awaits(owner)
}

// awaits reports an owner whose session has not been closed yet.
func (p *pass) awaits(owner proc.Identity) bool {
	for _, record := range p.ledger {
		for _, id := range record.Owners {
			if id == owner && (record.Ending == nil || !record.Ending.Logged) {
				return true
			}
		}
	}
	return false
}

func (w *watch) await(exit proc.ExitWatch) {
	death, err := exit.Wait()
	if err != nil {
		return
	}
	w.mu.Lock()
	w.life.exits[death.Identity] = death
	w.mu.Unlock()
	w.died.Send()
}
