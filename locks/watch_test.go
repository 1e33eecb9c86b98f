package locks

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

func TestWatcherFollowsItsFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "run")
	w := NewWatcher()
	defer w.Close()
	for i, step := range []func(){
		func() { proctest.Must(t, os.MkdirAll(dir, 0o700)) },
		func() { proctest.Must(t, os.Symlink("x", filepath.Join(dir, "a.pid"))) },
		func() { proctest.Must(t, os.Rename(dir, dir+".old")); proctest.Must(t, os.Mkdir(dir, 0o700)) },
		func() { put(t, dir, "b.pid", "42") },
	} {
		if problems := w.Sync([]Place{PlainDir(dir)}); problems != nil {
			t.Fatal(problems)
		}
		select {
		case <-w.Changed: // a new watch hints by itself
		default:
		}
		step()
		select {
		case <-w.Changed:
		case <-time.After(30 * time.Second):
			t.Fatalf("no hint after step %d", i)
		}
	}
}

func TestRunningOutOfWatchesIsReported(t *testing.T) {
	root := t.TempDir()
	var places []Place
	for i := range maxWatches + 1 {
		places = append(places, PlainDir(filepath.Join(root, strconv.Itoa(i))))
		proctest.Must(t, os.Mkdir(places[i].Dir, 0o700))
	}
	w := NewWatcher()
	defer w.Close()
	if many, few := w.Sync(places), w.Sync(places[:1]); len(many) != 1 || few != nil {
		t.Error(many, few)
	}
}
