package scan

import (
	"slices"
)

// manyDormant is the number of old dead rows from which ticks stop rereading them.
const manyDormant = 200

// dormant are rows whose one file has been dead for over a day. Between full
// scans they are only checked to be still listed, and untouched as far as the watcher knows.
type dormant struct {
	rows []Row
	// listed has the scan that last found each one's file, by its path.
	listed map[string]int
	scan   int
}

// begin wakes the rows whose files were touched.
func (d *dormant) begin(query Query) {
	d.scan++
	for _, path := range query.Touched {
		delete(d.listed, path)
	}
}

// skips reports a file that this scan need not read.
func (p *pass) skips(path string) bool {
	_, sleeps := p.dormant.listed[path]
	if sleeps = sleeps && p.query.Depth == Tick; sleeps {
		p.dormant.listed[path] = p.dormant.scan
	}
	return sleeps
}

// withDormant adds the dormant rows to a tick's wall, or after a full scan picks them anew.
func (p *pass) withDormant() {
	d := &p.dormant
	if p.query.Depth == Tick {
		wakes := func(row Row) bool {
			path := row.Claims[0].File.Path
			if d.listed[path] != d.scan || p.rows[row.ID] != nil {
				delete(d.listed, path)
				return true
			}
			return false
		}
		d.rows = slices.DeleteFunc(d.rows, wakes)
		p.view.Rows = append(p.view.Rows, d.rows...)
		return
	}
	d.rows, d.listed = nil, map[string]int{}
	if !p.life.watching || len(p.view.Rows) < manyDormant {
		return
	}
	for _, row := range p.view.Rows {
		if row.Folded(p.now) && len(row.Claims) == 1 && row.Claims[0].Entry == "" && p.ledger[row.ID] == nil {
			d.rows, d.listed[row.Claims[0].File.Path] = append(d.rows, row), d.scan
		}
	}
}
