package act

import (
	"os"
	"path/filepath"
	"testing"

	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestAUserOwnsTheirFilesAndWhatRootLeftInTheirFolder(t *testing.T) {
	proctest.NeedRoot(t)
	const user, other = 54321, 54322
	core := New(watch.New(proc.Native, scan.Scope{UID: user}, nil, os.DevNull))
	for _, c := range []struct {
		folder, file int
		want         bool
	}{{other, user, true}, {user, 0, true}, {other, 0, false}, {user, other, false}} {
		dir := t.TempDir()
		proctest.Must(t, os.Chown(dir, c.folder, -1))
		if got := core.owns(proc.File{Path: filepath.Join(dir, "a.pid"), UID: c.file}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if core.owns(proc.File{Path: filepath.Join(t.TempDir(), "gone/a.pid"), UID: 0}) {
		t.Error("root's file in a folder that cannot be looked at counts as the user's")
	}
}
