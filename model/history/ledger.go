package history

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"agentwall/model"
)

const (
	ledgerFile = "sessions.json"
	// A session that is over is remembered this long, and this many of them, unless it is pinned.
	keepRecords = 30 * 24 * time.Hour
	maxRecords  = 500
)

// Ledger returns the known sessions. The caller must not change them.
func (s *Store) Ledger() (model.Ledger, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, err := os.Stat(s.path(ledgerFile))
	if errors.Is(err, fs.ErrNotExist) {
		return model.Ledger{}, nil
	}
	if err != nil {
		return model.Ledger{}, err
	}
	if unchanged(s.ledger.info, info) {
		return s.ledger.value, nil
	}
	ledger, err := Read[model.Ledger](s, ledgerFile)
	if err != nil {
		return model.Ledger{}, err
	}
	s.ledger = cached[model.Ledger]{info, usable(ledger)}
	return s.ledger.value, nil
}

func usable(read model.Ledger) model.Ledger {
	if read == nil {
		return model.Ledger{}
	}
	maps.DeleteFunc(read, func(_ string, r *model.Record) bool { return r == nil })
	return read.Masked()
}

// Update amends the ledger.
func (s *Store) Update(change func(model.Ledger) []model.Event) error {
	return Amend(s, ledgerFile, func(ledger *model.Ledger) []model.Event {
		*ledger = usable(*ledger)
		defer prune(*ledger)
		return change(*ledger)
	})
}

func prune(ledger model.Ledger) {
	last := func(id string) time.Time {
		if r := ledger[id]; r.Ending != nil {
			return r.Ending.Time.Time
		}
		return ledger[id].Seen.Time
	}
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(ledger)), func(id string) bool { return ledger[id].Pinned })
	slices.SortFunc(ids, func(a, b string) int { return last(b).Compare(last(a)) })
	over := 0
	for _, id := range ids {
		if r := ledger[id]; r.Ending == nil && r.Cleared.IsZero() {
			continue
		}
		if over++; over > maxRecords || time.Since(last(id)) > keepRecords {
			delete(ledger, id)
		}
	}
}
