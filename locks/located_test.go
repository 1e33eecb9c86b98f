package locks

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentwall/proc/proctest"
)

func TestAFileIsSearchedForInFullOnlyWhenThatCouldHelp(t *testing.T) {
	var r Reader
	path := filepath.Join(t.TempDir(), "transcript")
	// locate scans once. WantMissed is what the search must be told, if there must be one.
	locate := func(fresh bool, want string, wantMissed ...bool) {
		t.Helper()
		var searches []bool
		r.Turn(fresh)
		got := r.Locate("key", func(missed bool) string {
			searches = append(searches, missed)
			return want
		})
		if got != want || !slices.Equal(searches, wantMissed) {
			t.Errorf("got %q after the searches %v, want %q after %v", got, searches, want, wantMissed)
		}
	}
	locate(false, "", false)
	locate(false, "", true)
	proctest.Must(t, os.WriteFile(path, nil, 0o600))
	locate(false, path, true)
	locate(false, path)
	locate(true, path, false)
	proctest.Must(t, os.Remove(path))
	locate(false, "", false)
}

func TestAFileThatWasMissingIsFoundInAFolderThatHasChanged(t *testing.T) {
	var r Reader
	dir := t.TempDir()
	r.Turn(false)
	if got := r.FindBelow(dir, "transcript"); got != "" {
		t.Fatalf("found %s", got)
	}
	path := filepath.Join(dir, "project", "transcript")
	proctest.Must(t, os.Mkdir(filepath.Dir(path), 0o700))
	proctest.Must(t, os.WriteFile(path, nil, 0o600))
	r.Turn(false)
	if got := r.FindBelow(dir, "transcript"); got != path {
		t.Errorf("got %q, want %q", got, path)
	}
}
