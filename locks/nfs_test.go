package locks

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"agentwall/proc/proctest"
)

// imitateNFS takes away the exclusive rename, and exclusive locks on descriptors that only read.
func imitateNFS(t *testing.T) {
	before := system
	t.Cleanup(func() { system = before })
	system.renameExclusive = func(folder, string, string) error { return errors.ErrUnsupported }
	system.flock = func(fd, how int) error {
		if flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); how&unix.LOCK_EX != 0 && flags&unix.O_ACCMODE == unix.O_RDONLY {
			return unix.EBADF
		}
		return unix.Flock(fd, how)
	}
}

func TestOnNFSASuccessorThatComesMidwaySurvives(t *testing.T) {
	imitateNFS(t)
	dir := t.TempDir()
	d := doom(t, put(t, dir, "a.pid", "41"))
	system.link = func(fromDir int, from string, toDir int, to string, flags int) error {
		system.link = unix.Linkat
		return errors.Join(unix.Linkat(fromDir, from, toDir, to, flags), os.Rename(put(t, dir, "new", "42"), d.File.Path))
	}
	if err := removeOne(d); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	holds(t, dir, map[string]string{"a.pid": "42"})
}

func TestOnNFSFilesGoAndComeBackWithoutOverwriting(t *testing.T) {
	imitateNFS(t)
	for _, create := range []func(string) error{
		func(path string) error { return os.WriteFile(path, nil, 0o600) },
		func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "a.lock")
		proctest.Must(t, create(path))
		saved, _ := Read(path)
		proctest.Must(t, Remove([]Group{{Files: []Doomed{Doom(saved.File)}, Coordinator: filepath.Join(dir, "own")}})[0])
		holds(t, dir, map[string]string{"own": ""})
		proctest.Must(t, Restore(saved, Bounds{}))
		holds(t, dir, map[string]string{"own": "", "a.lock": ""})

		d := doom(t, path)
		proctest.Must(t, errors.Join(setAside([]Doomed{d}), create(path)))
		if PutBack(d) == nil || !proctest.Exists(d.Aside) {
			t.Errorf("a successor of mode %v was overwritten", saved.Mode)
		}
	}
}

func TestAFileLeftUnderBothNamesKeepsOnlyItsOwn(t *testing.T) {
	imitateNFS(t)
	dir := t.TempDir()
	d := doom(t, put(t, dir, "a.pid", "41"))
	proctest.Must(t, errors.Join(os.Link(d.File.Path, d.Aside), PutBack(d)))
	holds(t, dir, map[string]string{"a.pid": "41"})
}

func TestAFileThatCouldNotBePutBackIsNotSetAside(t *testing.T) {
	imitateNFS(t)
	system.link = func(int, string, int, string, int) error { return unix.EPERM }
	dir := t.TempDir()
	expectCause(t, removeOne(doom(t, put(t, dir, "a.pid", "41"))), "not permitted")
	holds(t, dir, map[string]string{"a.pid": "41"})
}

func TestOnNFSAFileStaysIfItsTrialLinkCannotBeUnlinked(t *testing.T) {
	imitateNFS(t)
	dir := t.TempDir()
	d := doom(t, put(t, dir, "a.pid", "41"))
	system.link = func(fromDir int, from string, toDir int, to string, flags int) error {
		return errors.Join(unix.Linkat(fromDir, from, toDir, to, flags), os.Remove(d.Aside))
	}
	if removeOne(d) == nil {
		t.Error("it gave no error")
	}
	holds(t, dir, map[string]string{"a.pid": "41"})
}

func TestOnNFSWithNoLockServiceNothingCountsAsLocked(t *testing.T) {
	imitateNFS(t)
	system.recordLock = func(uintptr, int, *unix.Flock_t) error { return unix.ENOLCK }
	system.flock = func(fd, _ int) error {
		if fd < 0 {
			t.Error("a lock was tried on a file that is not open")
		}
		return unix.ENOLCK
	}
	dir := t.TempDir()
	files := []Doomed{doom(t, put(t, dir, "a.pid", "41")), doom(t, put(t, dir, "SingletonLock", "->box-41"))}
	proctest.Must(t, Remove([]Group{{Files: files}})[0])
	holds(t, dir, nil)
}

func TestALockThatFailsGivesItsRealCause(t *testing.T) {
	imitateNFS(t)
	system.flock = func(int, int) error { return unix.ENOLCK }
	if _, err := coordinate(filepath.Join(t.TempDir(), "own"), Bounds{}); !errors.Is(err, unix.ENOLCK) || strings.Contains(err.Error(), "holding") {
		t.Errorf("got %v", err)
	}
}
