package ledger

import (
	"maps"
	"time"
)

// memory is a watcher's own copy of the ledger. With it the watcher goes on while the file cannot be written, and
// loses nothing when the file is deleted.
type memory struct {
	// records are what the watcher knows, and stored what the file held when it was last read.
	records, stored Records
	// unsaved says that records have changes that the file lacks.
	unsaved bool
	// folderMade tells the state folder from an earlier one at the same path.
	folderMade time.Time
}

// merge takes in what the file holds now, which is nil if there is no file, and returns all that is known.
// Where another agentwall has changed a record meanwhile, its version wins.
func (m *memory) merge(stored Records, folderMade time.Time) Records {
	if lost := stored == nil || !folderMade.Equal(m.folderMade); lost && len(m.records) > 0 {
		m.stored, m.unsaved = nil, true
	}
	merged := stored
	if m.unsaved {
		merged = Records{}
		maps.Copy(merged, m.records)
		for id, r := range stored {
			if before, known := m.stored[id]; !known || !sameWhenStored(before, r) {
				merged[id] = r
			}
		}
	}
	m.records, m.stored, m.folderMade = merged, stored, folderMade
	return merged
}
