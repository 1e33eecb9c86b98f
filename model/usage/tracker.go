package usage

import (
	"context"
	"hash/maphash"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
)

const (
	// checkEvery is how often the active records are checked while a session works. A record is active if it belongs to
	// a row, or has changed within activeFor.
	checkEvery = 10 * time.Second
	activeFor  = time.Hour
	// All records are listed when a row changes its state, and else this often: while calls are made, and while none are.
	listBusyEvery = time.Minute
	listIdleEvery = 10 * time.Minute
	// restFactor keeps the tracker to a twentieth of a core, however fast the rows change. It never rests beyond checkEvery.
	restFactor = 20
	// largePass is the number of new bytes from which a pass shows its progress, and gives its memory back at once.
	largePass = 8 << 20
)

// Tracker keeps the figures of a watcher's snapshots current. It reads in a goroutine of its own, and only when Fill has
// seen a reason to. In between it holds one summary and the stamps of the active records.
type Tracker struct {
	index    *Index
	wake     model.Nudge
	latest   atomic.Pointer[order]
	summary  atomic.Pointer[summary]
	progress Progress
	listDue  atomic.Bool

	// These belong to the caller of Fill.
	seed    maphash.Seed
	states  uint64
	ordered time.Time
	shown   *summary

	// These belong to Run.
	active     []record
	accounts   map[profile]agents.Account
	summarised []sessionKey
	listed     time.Time
	// changedSinceListing says that calls are being made, so that new records, such as a subagent's, are likely.
	changedSinceListing bool
}

// order is what the tracker is to look at.
type order struct {
	sources  []Source
	sessions []sessionKey
}

// NewTracker returns a tracker that does nothing until Run is called.
func NewTracker(index *Index) *Tracker {
	return &Tracker{index: index, wake: model.NewNudge(), seed: maphash.MakeSeed()}
}

// Fill puts the latest figures on a snapshot, and wakes Run if they may be outdated. It reads nothing and never waits.
func (t *Tracker) Fill(snapshot *model.Snapshot, sources func() []Source, now time.Time) {
	var counting *model.UsageProgress
	if progress := t.progress.Now(); progress.Total >= largePass {
		counting = &progress
	}
	t.shown = t.summary.Load()
	t.shown.fill(snapshot, counting, now)

	states, every := uint64(1), listBusyEvery
	for i := range snapshot.Sessions {
		if row := &snapshot.Sessions[i]; row.SessionID != "" {
			// A turn that began and ended between two scans shows in Since.
			states += maphash.Comparable(t.seed, [3]string{row.ID, string(row.State), row.LastReply}) ^ uint64(row.Since.Unix())
			if row.State == model.Working {
				every = checkEvery
			}
		}
	}
	if states != t.states {
		t.listDue.Store(true)
	}
	if t.listDue.Load() || now.Sub(t.ordered).Abs() >= every {
		t.states, t.ordered = states, now
		t.latest.Store(&order{sources(), sessionsOf(snapshot.Sessions)})
		t.wake.Send()
	}
}

// HasNews reports that Fill has other figures to give than it gave last. It is for the caller of Fill.
func (t *Tracker) HasNews() bool {
	return t.summary.Load() != t.shown || t.progress.Now().Total >= largePass
}

// Refresh has every record checked after the next Fill.
func (t *Tracker) Refresh() { t.listDue.Store(true) }

// Run reads until ctx ends.
func (t *Tracker) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.wake:
		}
		began := time.Now()
		if !t.check(ctx, began) {
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(checkEvery, restFactor*time.Since(began))):
		}
	}
}

// check reads what is new, and reports whether there was anything to do.
func (t *Tracker) check(ctx context.Context, now time.Time) bool {
	due := t.listDue.Swap(false)
	o, sinceListing := t.latest.Load(), now.Sub(t.listed)
	var records []record
	if due || sinceListing >= listIdleEvery || t.changedSinceListing && sinceListing >= listBusyEvery {
		records, t.accounts = listRecords(o.sources), readAccounts(o.sources)
		t.listed, t.changedSinceListing = now, false
		t.active = nil
		for _, r := range records {
			if now.Sub(r.modified) < activeFor || len(o.sessions) <= manySessions && r.isOfAny(o.sessions) {
				t.active = append(t.active, r)
			}
		}
	} else {
		records = t.changedRecords()
		last := t.summary.Load()
		isCurrent := last == nil || last.day == now.Format(time.DateOnly) && slices.Equal(o.sessions, t.summarised)
		if len(records) == 0 && isCurrent {
			return false
		}
	}
	p := newPass(&t.progress)
	// Half of the cores stay free for the screen and the agents.
	p.readers = max(1, p.readers/2)
	t.index.mu.Lock()
	t.index.update(ctx, p, records)
	t.summary.Store(t.index.summarise(o.sessions, t.accounts, time.Now()))
	t.index.mu.Unlock()
	t.summarised = o.sessions
	if t.progress.total.Swap(0) >= largePass || len(records) >= manyRecords {
		debug.FreeOSMemory()
	}
	return true
}

const (
	// manySessions is the number of rows beyond which most are long dead, and their records are not worth checking.
	manySessions = 200
	// manyRecords is the number from which a listing leaves garbage that would show in an idle watcher's memory.
	manyRecords = 500
)

func (t *Tracker) changedRecords() (changed []record) {
	for i, old := range t.active {
		if r, exists := statRecord(old.source, old.path); exists && r.stamp != old.stamp {
			t.active[i], changed, t.changedSinceListing = r, append(changed, r), true
		}
	}
	return changed
}
