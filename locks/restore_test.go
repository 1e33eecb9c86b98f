package locks

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

func TestOnlyAnExactCopyCountsAsRestored(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*Content)
		want   error
	}{
		"it is back already": {func(*Content) {}, nil},
		"its name is free":   {func(c *Content) { c.Path += ".2" }, nil},
		"other bytes":        {func(c *Content) { c.Bytes = []byte("42") }, ErrTaken},
		"another mtime":      {func(c *Content) { c.ModTime = c.ModTime.Add(-time.Hour) }, ErrTaken},
		"another type":       {func(c *Content) { c.Mode |= os.ModeSymlink }, ErrTaken},
		"its folder is gone": {func(c *Content) { c.Path = filepath.Join(c.Path+".d", "a.pid") }, errNoFolder},
	} {
		path := put(t, t.TempDir(), "a.pid", "41")
		saved, err := Read(path)
		proctest.Must(t, err)
		tc.change(&saved)
		foreseen, got := Obstacle(saved, Bounds{}), Restore(saved, Bounds{})
		if !errors.Is(foreseen, tc.want) || !errors.Is(got, tc.want) || string(Slurp(path)) != "41" {
			t.Errorf("%s: foresaw %v and got %v, want %v; the file holds %q", name, foreseen, got, tc.want, Slurp(path))
		}
	}
}

func TestAFileThatCannotBeReadIsNotTakenForAnEmptyCopy(t *testing.T) {
	saved, err := Read(put(t, t.TempDir(), "a.lock", ""))
	proctest.Must(t, errors.Join(err, os.Truncate(saved.Path, MaxClaim+1), os.Chtimes(saved.Path, time.Time{}, saved.ModTime)))
	if err := Restore(saved, Bounds{}); !errors.Is(err, ErrTaken) {
		t.Errorf("got %v", err)
	}
}

func TestACopyThatCannotBeWrittenGivesItsRealCause(t *testing.T) {
	dir := t.TempDir()
	saved, err := Read(put(t, dir, "a.pid", "->41"))
	proctest.Must(t, errors.Join(err, os.Remove(saved.Path)))
	saved.Bytes = []byte("no link holds \x00")
	if err := Restore(saved, Bounds{}); err == nil || errors.Is(err, ErrTaken) {
		t.Errorf("got %v", err)
	}
	holds(t, dir, nil)
}

func TestPutBackTakesOnlyNamesOfOurOwn(t *testing.T) {
	dir := t.TempDir()
	d := doom(t, put(t, dir, "a.pid", "41"))
	proctest.Must(t, os.Remove(d.File.Path))
	for _, name := range []string{asidePrefix + "x", "x" + asideSuffix} {
		if d.Aside = put(t, dir, name, "b"); PutBack(d) == nil {
			t.Errorf("%s was moved", name)
		}
	}
}

func TestGroupsShareTheAgentsOwnLockAndReleaseIt(t *testing.T) {
	dir := t.TempDir()
	group := func(name string) Group {
		return Group{Files: []Doomed{doom(t, put(t, dir, name, "41"))}, Coordinator: filepath.Join(dir, "own")}
	}
	proctest.Must(t, errors.Join(Remove([]Group{group("a.pid"), group("b.pid")})...))
	proctest.Must(t, errors.Join(Remove([]Group{group("c.pid")})...))
	holds(t, dir, map[string]string{"own": ""})
}
