package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentwall/model/history"
	"agentwall/proc/proctest"
)

// reopen starts a dashboard on a state folder, presses keys, and returns the order and grouping that it ends with.
func reopen(t *testing.T, state string, readOnly bool, keys string) (got arrangement) {
	t.Helper()
	drive(t, three(), func(d *driver) {
		d.options.State, d.options.ReadOnly = history.Open(state), readOnly
		d.loadPreferences()
		d.keys(keys)
		got = arrangement{orders[d.list.order].name, groupings[d.list.grouping].name}
	})
	return got
}

func TestSortAndGroupingAreRemembered(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	want := arrangement{"memory", "project"}
	reopen(t, state, false, "s s")
	reopen(t, state, false, "b")
	reopen(t, state, true, "s b")
	if got := reopen(t, state, false, ""); got != want {
		t.Errorf("the next dashboard has %v, want %v", got, want)
	}
	for _, damaged := range []string{"{", `{"sort": "by a later release"}`} {
		if err := os.WriteFile(filepath.Join(state, preferencesFile), []byte(damaged), 0o600); err != nil {
			t.Fatal(err)
		}
		reopen(t, state, false, "b")
		if got, want := reopen(t, state, false, ""), (arrangement{"need", "project"}); got != want {
			t.Errorf("after %s the next dashboard has %v, want %v", damaged, got, want)
		}
	}
}

func TestStoredPreferencesOpenWhole(t *testing.T) {
	proctest.OpensWhole[arrangement](t, preferencesFile, func(dir string) {
		// A key that is pressed once for each order comes back to the first.
		if got, want := reopen(t, dir, false, strings.TrimSpace(strings.Repeat("s ", len(orders)))), (arrangement{"memory", "project"}); got != want {
			t.Errorf("the dashboard has %v, want %v", got, want)
		}
	})
}
