package watch

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
)

const (
	fullEvery = time.Minute
	// gather lets the files of one change arrive before they are read.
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
func (e *Engine) Refresh() {
	if e.tracker != nil {
		e.tracker.Refresh()
	}
	e.wake.Send()
}

// Watch publishes a snapshot at every refresh, and at once when a claim changes
// or an owner exits. It records what it sees, and returns when ctx ends.
func (e *Engine) Watch(ctx context.Context, kind history.WatcherKind, refresh time.Duration, publish func(model.Snapshot)) {
	addUsage, waitForUsage := e.trackUsage(ctx)
	defer waitForUsage()
	heartbeat, gap, stateErr := e.Store.StartHeartbeat(kind)
	defer func() { heartbeat.Stop(errors.Is(context.Cause(ctx), ErrQuit)) }()
	e.Ledger.KeepInMemory()
	e.BeginWatching(gap)
	l := &loop{wake: e.wake, folders: locks.NewWatcher(), exits: newExitWatches(e.Kernel, e.NoteExit)}
	defer l.folders.Close()
	defer l.exits.close()
	go e.pulse.run(ctx, e.Refresh)

	scans := 0
	for nextFull := time.Now(); ctx.Err() == nil; {
		if outOfDescriptors() && !l.exits.makeRoom() {
			e.Progress.blocked("it cannot open any more files; raise `ulimit -n`")
			l.pause(ctx, min(refresh, maxRest), maxRest)
			continue
		}
		began, depth := time.Now(), scan.Tick
		if !began.Before(nextFull) {
			depth, nextFull, l.hinted = scan.Full, began.Add(fullEvery), true
		}
		result := l.look(e, depth)
		problems := l.followFolders(result)
		snapshot := l.show(e, result, depth, len(problems) == 0)
		addUsage(&snapshot, result)
		if stateErr != nil {
			problems = append(slices.Clip(problems), e.recordingProblem(stateErr))
		}
		snapshot.Problems = append(snapshot.Problems, rows.CleanProblems(slices.Concat(problems, l.exits.follow(result)))...)
		e.Progress.scanned(e.obstacle(result))
		publish(snapshot)
		// On one core, this lets the snapshot be shown before the ledger is written.
		runtime.Gosched()
		rest := min(maxRest, restFactor*time.Since(began))

		var unsettled bool
		unsettled, stateErr = e.record(result)
		heartbeat.Beat()
		// By the second scan, the first one's snapshot has been shown as well.
		if scans++; scans == 2 {
			proc.ShedStartUp()
		}
		wait := refresh
		if unsettled {
			wait = min(refresh, settlePoll)
		}
		// Only the world is kept through the pause, since the rows of a result can take much memory.
		scanned := result.World
		wantsFull := l.pause(ctx, wait, rest)
		// A watcher that misses changes to files, or has work left, must scan to find out.
		mayRest := len(problems) == 0 && stateErr == nil && !unsettled
		for mayRest && !l.mustScan(nextFull, e.Kernel.Now()) && e.renew(&snapshot, scanned, quietRefreshes*refresh) {
			e.Progress.scanned("")
			publish(snapshot)
			heartbeat.Beat()
			wantsFull = l.pause(ctx, refresh, 0)
		}
		if wantsFull {
			nextFull, l.dormant = time.Now(), dormantRows{}
		}
	}
}

// recordingProblem leaves out the name of the file that failed, which is a new temporary one at each try.
func (e *Engine) recordingProblem(err error) model.Problem {
	return model.Problem{
		Message: "nothing is being recorded in " + e.Store.Dir() + " (" + locks.Cause(err) + "); the history waits in memory",
	}
}

// loop is all that can wake a running Watch.
type loop struct {
	wake    model.Nudge
	folders *locks.Watcher
	exits   *exitWatches
	dormant dormantRows
	// places are those that folders was last given, and unwatched is why some could not be watched.
	places    []locks.Place
	unwatched []model.Problem
	// hinted is false when only the timer asked for this scan.
	hinted bool
}

// mustScan reports a reason to scan although no session may have changed. Now is the kernel's time.
func (l *loop) mustScan(nextFull, now time.Time) bool {
	return l.hinted || !time.Now().Before(nextFull) || l.dormant.countDue(now) >= manyDue
}

// look scans all but the dormant rows.
func (l *loop) look(e *Engine, depth scan.Depth) *rows.Result {
	records, _ := e.Ledger.Read() // the scan reports a ledger that cannot be read
	touched, lost := l.folders.Touched()
	if lost {
		touched = append(touched, l.dormant.changedFiles()...)
	}
	l.dormant.wakeChanged(touched, records, e.Kernel.Now())
	result := e.Look(l.dormant.query(depth))
	for l.dormant.wakeDisturbed(result) {
		result = e.Look(l.dormant.query(scan.Tick))
	}
	return result
}

// show gives a snapshot with the dormant rows in it, and lets more go dormant.
func (l *loop) show(e *Engine, result *rows.Result, depth scan.Depth, allWatched bool) model.Snapshot {
	return e.show(result, depth, func(snapshot *model.Snapshot) {
		l.dormant.addTo(snapshot)
		l.dormant.pick(result, allWatched)
	})
}

// pause waits for a reason to scan, and reports that a full scan was asked for.
func (l *loop) pause(ctx context.Context, wait, rest time.Duration) (full bool) {
	rested, timer := time.Now().Add(rest), time.NewTimer(wait)
	defer timer.Stop()
	l.hinted = true
	select {
	case <-ctx.Done():
	case <-timer.C:
		l.hinted = false
	case <-l.wake:
		return true
	case <-l.exits.died:
		// On one core, this lets the other exits of a sweep be noted first.
		runtime.Gosched()
	case <-l.folders.Changed:
		time.Sleep(max(gather, time.Until(rested)))
	}
	return false
}

func (l *loop) followFolders(result *rows.Result) []model.Problem {
	var places []locks.Place
	for _, place := range result.Places {
		if !place.Sparse || place.Claims > 0 {
			places = append(places, place.Place)
		}
	}
	// A folder that appears or is replaced comes as a hint.
	if l.hinted || !slices.EqualFunc(places, l.places, func(a, b locks.Place) bool { return a.Dir == b.Dir }) {
		l.places, l.unwatched = places, l.folders.Sync(places)
	}
	return l.unwatched
}
