package watch

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/scan"
	"agentwall/model/world"
)

const (
	// calmAfter is how long a watcher goes on scanning after a change. Some rules wait for up to ten seconds, as the one
	// that looks for a new process's ports does.
	calmAfter = 12 * time.Second
	// While nothing changes, a watcher scans only after quietRefreshes, or after longestQuiet if that is sooner.
	// That is for what time alone brings about, and for what no hint tells of.
	quietRefreshes = 8
	longestQuiet   = 15 * time.Second
)

// lastScan is what an engine's last scan was made from.
type lastScan struct {
	scan.Reading
	records ledger.Records
	// changed is the time of the last scan that found something new.
	changed time.Time
}

func (s lastScan) followedBy(reading scan.Reading, records ledger.Records) lastScan {
	next := lastScan{Reading: reading, records: records, changed: reading.World.Time}
	if s.World != nil && maps.Equal(s.Tracked, reading.Tracked) && s.hasRecords(records) && world.SameAnswers(ofTheLiving(s.Reading), ofTheLiving(reading)) {
		next.changed = s.changed
	}
	return next
}

// ofTheLiving leaves out the answers for the dead, of which each scan wakes others.
func ofTheLiving(reading scan.Reading) (answers []world.Answer) {
	for i := range reading.Questions {
		if q := &reading.Questions[i]; q.Owner != nil || len(q.Processes) > 0 {
			answers = append(answers, reading.Answers[i])
		}
	}
	return answers
}

// hasRecords costs nothing while the ledger is unchanged, since it then gives the same map.
func (s lastScan) hasRecords(records ledger.Records) bool {
	return reflect.DeepEqual(s.records, records)
}

// renew stands in for a scan while nothing changes. It gives the snapshot of a world the time and the figures of now,
// or reports that a scan is needed after all. The world may be no older than maxAge.
func (e *Engine) renew(snapshot *model.Snapshot, w *world.World, maxAge time.Duration) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	now, last := e.Kernel.Now(), e.last
	// After a plan's scan, the scanner would compare with what that one has read.
	isCalm := last.World == w && w.Time.Sub(last.changed) >= calmAfter && now.Sub(w.Time) < min(maxAge, longestQuiet)
	// Another host's writes raise no event here.
	isShared := func(place world.Place) bool { return place.Shared != "" }
	if !isCalm || slices.ContainsFunc(w.Places, isShared) || e.pulse.beat() != w.Watch.Pause || e.tracker != nil && e.tracker.HasNews() {
		return false
	}
	if records, err := e.Ledger.Read(); err != nil || !last.hasRecords(records) || !e.scanner.Unchanged(last.Reading) {
		return false
	}
	*snapshot = e.figures.Renew(*snapshot, now, e.scanner.Latest)
	snapshot.Watching = e.Store.Watching()
	return true
}
