package watch

import (
	"slices"

	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
)

// manyRows is the number of rows from which ticks stop rereading the dormant ones.
const manyRows = 200

// dormantRows are rows whose one file has been dead for over a day. Between full scans they are
// only checked to be still listed in their folder, and untouched as far as the watcher knows.
type dormantRows struct {
	rows []dormantRow
	// lastListed has the number of the scan that last found each file, by its path.
	lastListed map[string]int
	scans      int
}

type dormantRow struct {
	model.Session
	path string
}

// skipper picks the files that the next scan need not read. A touched file wakes its row.
func (d *dormantRows) skipper(depth scan.Depth, touched []string) func(path string) bool {
	d.scans++
	for _, path := range touched {
		delete(d.lastListed, path)
	}
	if depth != scan.Tick || len(d.rows) == 0 {
		return nil
	}
	return func(path string) bool {
		_, dormant := d.lastListed[path]
		if dormant {
			d.lastListed[path] = d.scans
		}
		return dormant
	}
}

// update returns the rows that a tick has skipped. After a full scan it picks the dormant rows anew.
func (d *dormantRows) update(result *rows.Result, depth scan.Depth) (skipped []model.Session) {
	if depth != scan.Tick {
		d.pick(result)
		return nil
	}
	d.rows = slices.DeleteFunc(d.rows, func(row dormantRow) bool {
		woke := d.lastListed[row.path] != d.scans || result.ByID[row.ID] != nil || result.OnlyLeftovers[row.ID] != nil
		if woke {
			delete(d.lastListed, row.path)
		}
		return woke
	})
	skipped = make([]model.Session, len(d.rows))
	for i := range d.rows {
		skipped[i] = d.rows[i].Session
	}
	return skipped
}

func (d *dormantRows) pick(result *rows.Result) {
	d.rows, d.lastListed = nil, map[string]int{}
	if len(result.Rows) < manyRows {
		return
	}
	for _, row := range result.Rows {
		_, remembered := result.Records[row.ID]
		if row.Folded(result.Time) && len(row.Claims) == 1 && row.Claims[0].Entry == "" && !remembered {
			path := row.Claims[0].File.Path
			d.rows, d.lastListed[path] = append(d.rows, dormantRow{row.Session, path}), d.scans
		}
	}
}
