package watch

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/rows"
	"agentwall/model/scan"
)

const (
	// manyRows is the number of claim files, or of sessions in the ledger, from which the dead ones go dormant.
	manyRows = 200
	// dormantAfter is how long a row must have been dead, so that all it left behind has been seen.
	dormantAfter = 10 * time.Second
	// manyDue is the number of rows due to wake from which a scan is not put off, since it must hold them all in memory.
	manyDue = 500
	// longSleep is the most that a row stays dormant if it has been dead for a day, and any change to its files would be reported.
	longSleep = 10 * time.Minute
)

// dormantRows are dead rows that a watcher's scans leave out, and that it shows as they were. A row wakes when one of its
// files or its record changes, or when anything new turns up under its id. Each also wakes now and then, at a moment of
// its own, so that no scan has to hold them all. The zero value is ready.
type dormantRows struct {
	byID   map[string]*dormantRow
	byPath map[string]*dormantFile
	// restless are the rows that a scan found although it was to leave them out. They stay awake until the next full scan.
	restless map[string]bool
	// lastWall has the rows of the last snapshot. The dormant ones are copied from there.
	lastWall []model.Session
	// scans counts the scans.
	scans int
}

type dormantRow struct {
	id      string
	urgency int
	folder  string
	paths   []string
	record  recordVersion
	due     time.Time
}

type dormantFile struct {
	row *dormantRow
	// inode, size and written are as the file was read.
	inode   uint64
	size    int64
	written time.Time
	// lastListed is the number of the last scan that found the file in its folder.
	lastListed int
}

// recordVersion differs whenever something has happened to the record of a dead session. An ending is never changed in place.
type recordVersion struct {
	ending        *ledger.Ending
	seen, cleared model.Moment
	pinned        bool
	launchedPID   int
}

func versionOf(r ledger.Record) recordVersion {
	return recordVersion{r.Ending, r.Seen, r.Cleared, r.Pinned, r.Launched.PID}
}

func (d *dormantRows) wake(row *dormantRow) {
	delete(d.byID, row.id)
	for _, path := range row.paths {
		delete(d.byPath, path)
	}
}

// changedFiles looks at every dormant file, for when changes may have gone unreported.
func (d *dormantRows) changedFiles() (paths []string) {
	for path, was := range d.byPath {
		if now, err := locks.Stat(path); err != nil || now.Inode != was.inode || now.Size != was.size || !now.ModTime.Equal(was.written) {
			paths = append(paths, path)
		}
	}
	return paths
}

// wakeChanged wakes the rows that are due, and those whose files were touched or whose records have changed.
func (d *dormantRows) wakeChanged(touched []string, records ledger.Records, now time.Time) {
	for _, path := range touched {
		if file := d.byPath[path]; file != nil {
			d.wake(file.row)
		}
	}
	for id, row := range d.byID {
		if now.After(row.due) || versionOf(records[id]) != row.record {
			d.wake(row)
		}
	}
}

// countDue is the number of rows that a scan would wake for their age.
func (d *dormantRows) countDue(now time.Time) (due int) {
	for _, row := range d.byID {
		if now.After(row.due) {
			due++
		}
	}
	return due
}

// query is for the next scan, which leaves the dormant rows out.
func (d *dormantRows) query(depth scan.Depth) scan.Query {
	d.scans++
	query := scan.Query{Depth: depth}
	if depth != scan.Tick {
		clear(d.restless)
	}
	if len(d.byID) == 0 {
		return query
	}
	query.SkipSession = func(id string) bool { return d.byID[id] != nil }
	query.Skip = func(path string) bool {
		file := d.byPath[path]
		if file != nil {
			file.lastListed = d.scans
		}
		return file != nil
	}
	folders := map[string]bool{"": true}
	for _, row := range d.byID {
		if !folders[row.folder] {
			folders[row.folder], query.Workspaces = true, append(query.Workspaces, row.folder)
		}
	}
	return query
}

// wakeDisturbed wakes the rows of which a scan has found something new, or has missed a file. It reports whether there
// were any. The result then has only a part of what there is to know of them, and must not be used.
func (d *dormantRows) wakeDisturbed(result *rows.Result) bool {
	before := len(d.byID)
	for row := range result.EachRow() {
		if dormant := d.byID[row.ID]; dormant != nil {
			d.restless[row.ID] = true
			d.wake(dormant)
		}
	}
	for _, file := range d.byPath {
		if file.lastListed != d.scans {
			d.wake(file.row)
		}
	}
	return len(d.byID) < before
}

// addTo merges the dormant rows into a snapshot, in the order that a whole scan would have given.
func (d *dormantRows) addTo(snapshot *model.Snapshot) {
	if len(d.byID) > 0 {
		awake, urgencies := snapshot.Sessions, make([]int, len(snapshot.Sessions))
		for i := range awake {
			urgencies[i] = awake[i].Urgency(snapshot.Time.Time)
		}
		wall := make([]model.Session, 0, len(awake)+min(len(d.byID), len(d.lastWall)))
		for i := range d.lastWall {
			row := &d.lastWall[i]
			dormant := d.byID[row.ID]
			if dormant == nil {
				continue
			}
			for len(awake) > 0 && cmp.Or(urgencies[0]-dormant.urgency, model.CompareNames(&awake[0], row)) < 0 {
				wall, awake, urgencies = append(wall, awake[0]), awake[1:], urgencies[1:]
			}
			wall = append(wall, *row)
			// That is worked out anew for each snapshot.
			wall[len(wall)-1].Usage = nil
		}
		wall = append(wall, awake...)
		snapshot.Sessions = wall
	}
	d.lastWall = snapshot.Sessions
}

// pick lets a result's dead rows go dormant. Without allWatched, a change to some file would go unreported.
func (d *dormantRows) pick(result *rows.Result, allWatched bool) {
	if d.byID == nil {
		d.byID, d.byPath, d.restless = map[string]*dormantRow{}, map[string]*dormantFile{}, map[string]bool{}
	}
	files, listed, shared := len(d.byPath), map[string]bool{}, map[string]bool{}
	for _, place := range result.Places {
		files += place.Claims
		listed[place.Dir] = listed[place.Dir] || place.Match != nil && !place.Sparse
		// Another host's writes raise no event here.
		shared[place.Dir] = shared[place.Dir] || place.Shared != ""
	}
	manyFiles, manyRecords := files >= manyRows, len(result.Records) >= manyRows
	for row := range result.EachRow() {
		if len(row.Claims) == 0 && !manyRecords || len(row.Claims) > 0 && !manyFiles || !d.isAtRest(row, result) {
			continue
		}
		// A new owner of some formats only takes a kernel lock, of which nothing tells us. That is rare after a day.
		isLongDead := row.Folded(result.Time) && result.Records[row.ID].Agent == ""
		changesUnseen := slices.ContainsFunc(row.Claims, func(c locks.Claim) bool {
			return !allWatched || shared[filepath.Dir(c.File.Path)] || c.LockOnly || c.HoldFile != ""
		})
		needsRereading := func(c locks.Claim) bool { return !listed[filepath.Dir(c.File.Path)] || !standsAlone(&c) }
		switch {
		case changesUnseen && !isLongDead || slices.ContainsFunc(row.Claims, needsRereading):
		case isLongDead && !changesUnseen:
			d.add(row, result, longSleep)
		default:
			d.add(row, result, fullEvery)
		}
	}
}

// isAtRest reports a row that has been dead for a while, has no process, and of which all has been logged.
func (d *dormantRows) isAtRest(row *rows.Row, result *rows.Result) bool {
	isDead := row.Status.Gone() || row.Lock && row.Has(model.Expired)
	// Which row shows the lock of a run depends on all the sessions that ran under it.
	dependsOnOthers := row.Conversation.RunName != ""
	if !isDead || dependsOnOthers || row.Outside || d.restless[row.ID] || len(row.Processes)+len(row.Spared) > 0 {
		return false
	}
	return result.Time.Sub(row.Since.Time) > dormantAfter && !result.Records[row.ID].AwaitsLog()
}

// standsAlone reports a claim whose file holds no other, and of which a scan remembers nothing and reports no problem.
func standsAlone(c *locks.Claim) bool {
	mayBeUnreadable := c.Flaw != "" && c.Removal.Never != ""
	return c.Entry == "" && c.Departed == nil && !mayBeUnreadable
}

func (d *dormantRows) add(row *rows.Row, result *rows.Result, sleep time.Duration) {
	// Chance spreads the rows that go dormant together over many scans.
	due := result.Time.Add(sleep - rand.N(sleep/2))
	dormant := &dormantRow{id: row.ID, urgency: row.Urgency(result.Time), record: versionOf(result.Records[row.ID]), due: due}
	for i := range row.Claims {
		c := &row.Claims[i]
		dormant.folder, dormant.paths = cmp.Or(dormant.folder, c.Conversation.Cwd), append(dormant.paths, c.File.Path)
		d.byPath[c.File.Path] = &dormantFile{row: dormant, inode: c.File.Inode, size: c.File.Size, written: c.File.ModTime, lastListed: d.scans}
	}
	d.byID[row.ID] = dormant
}
