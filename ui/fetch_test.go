package ui

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
	"agentwall/proc/tmux"
)

func TestASilentPaneIsReadOnlyNowAndThen(t *testing.T) {
	device := filepath.Join(t.TempDir(), "tty")
	proctest.Must(t, os.WriteFile(device, nil, 0o600))
	writeAt := func(at time.Time) { proctest.Must(t, os.Chtimes(device, at, at)) }
	row, backend, cache := idle("ant", 100), &fakeBackend{}, paneCache{}
	row.Pane = &tmux.Pane{ID: "%1", TTY: device}
	writeAt(noon.Add(-time.Hour))
	now := noon
	// reads has an r for each of some refreshes that reads the pane, and a dot for each that does not.
	reads := func(refreshes int) (marks string) {
		for range refreshes {
			backend.captured, now = nil, now.Add(2*time.Second)
			for _, read := range cache.refresh(backend, []model.Session{row}, now) {
				msg := read().(paneMsg)
				msg.pane.store(msg.read)
			}
			marks += []string{".", "r"}[len(backend.captured)]
		}
		return marks
	}
	if got := reads(18); got != "rr..............r." {
		t.Errorf("a silent pane is read as %q", got)
	}
	// For 8 s, a further write would not show in the device's time.
	writeAt(now)
	if got := reads(7); got != "rrrrr.." {
		t.Errorf("after a write it is read as %q", got)
	}
	row.Pane = &tmux.Pane{ID: "%2", TTY: device}
	if got := reads(1); got != "r" {
		t.Error("a row's new pane is not read at once")
	}
}
