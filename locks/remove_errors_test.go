package locks

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

func expectCause(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

func TestAFileThatCannotBeReadAgainStaysAndSaysWhy(t *testing.T) {
	dir := t.TempDir()
	d := doom(t, put(t, dir, "a.pid", "41"))
	proctest.Must(t, os.Truncate(d.File.Path, MaxClaim+1))
	expectCause(t, removeOne(d), "larger than 1 MiB")
	if !proctest.Exists(d.File.Path) {
		t.Error("it has gone")
	}
}

func TestAFolderThatCannotBeRemovedGetsItsNameBack(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "a.lock")
	proctest.Must(t, os.MkdirAll(filepath.Join(folder, "data"), 0o700))
	expectCause(t, removeOne(doom(t, folder)), "not empty")
	holds(t, dir, map[string]string{"a.lock": ""})
	holds(t, folder, map[string]string{"data": ""})
}

func TestPutBackSaysWhereAFileIsKeptIfItsFolderIsOutOfBounds(t *testing.T) {
	home, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "run")
	dir := filepath.Join(home, "run")
	proctest.Must(t, os.Mkdir(dir, 0o700))
	d := doom(t, put(t, dir, "a.pid", "41"))
	d.Bounds = Bounds{Home: home}
	proctest.Must(t, errors.Join(setAside([]Doomed{d}), os.Rename(dir, elsewhere), os.Symlink(elsewhere, dir)))
	expectCause(t, PutBack(d), "is kept as "+d.Aside)
	holds(t, elsewhere, map[string]string{filepath.Base(d.Aside): "41"})
}

// beforeEachRename runs a function whenever a file is about to lose its name, or to get it back.
func beforeEachRename(t *testing.T, do func()) {
	before := system
	t.Cleanup(func() { system = before })
	system.renameExclusive = func(dir folder, from, to string) error {
		do()
		return before.renameExclusive(dir, from, to)
	}
}

func TestPutBackRenamesNothingThatWasNeverSetAside(t *testing.T) {
	beforeEachRename(t, func() { t.Error("it tried to rename a file") })
	proctest.Must(t, PutBack(doom(t, put(t, t.TempDir(), "a.pid", "41"))))
}

func TestACopyThatIsWrittenOnlyInPartNeverGetsTheName(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "a.lock")
	proctest.Must(t, os.Mkdir(folder, 0o700))
	saved, err := Read(folder)
	proctest.Must(t, errors.Join(err, os.Remove(folder)))
	saved.Bytes = []byte(`[{"name":"owner","mode":384},{"name":"no/name","mode":384}]`)
	expectCause(t, Restore(saved, Bounds{}), "its copy is damaged")
	holds(t, dir, nil)
}
