package locks

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentwall/proc/proctest"

	"golang.org/x/sys/unix"
)

func removeOne(d Doomed) error { return Remove([]Group{{Files: []Doomed{d}}})[0] }

func TestRemoveSparesAFileThatWasTouchedOrGivenAway(t *testing.T) {
	dir := t.TempDir()
	touched, given := doom(t, put(t, dir, "a.pid", "41")), doom(t, put(t, dir, "b.pid", "42"))
	proctest.Must(t, os.Chtimes(touched.File.Path, time.Time{}, time.Now().Add(time.Hour)))
	given.File.UID++
	for _, d := range []Doomed{touched, given} {
		if err := removeOne(d); !errors.Is(err, ErrChanged) {
			t.Errorf("%s: got %v", d.File.Path, err)
		}
	}
	holds(t, dir, map[string]string{"a.pid": "41", "b.pid": "42"})
}

func TestRemoveSparesAFileUnderARecordLock(t *testing.T) {
	// A process does not see its own classic locks, but does see those of an open file description.
	setLock := map[string]int{"linux": 37, "darwin": 90}[runtime.GOOS]
	d := doom(t, put(t, t.TempDir(), "a.pid", "41"))
	file, err := os.OpenFile(d.File.Path, os.O_RDWR, 0)
	proctest.Must(t, err)
	defer file.Close()
	proctest.Must(t, unix.FcntlFlock(file.Fd(), setLock, &unix.Flock_t{Type: unix.F_WRLCK}))
	if err := removeOne(d); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
}

func TestAChangedFileNeverLosesItsName(t *testing.T) {
	dir, long := t.TempDir(), time.Unix(1e9, 0)
	d := doom(t, put(t, dir, "a.pid", "41"))
	put(t, dir, "a.pid", "42")
	proctest.Must(t, os.Chtimes(dir, long, long))
	err := removeOne(d)
	if folder, _ := Stat(dir); !errors.Is(err, ErrChanged) || !folder.ModTime.Equal(long) {
		t.Errorf("got %v, and the folder was last changed at %v", err, folder.ModTime)
	}
}

func TestRemoveWaitsOutTheQuarantine(t *testing.T) {
	d := doom(t, put(t, t.TempDir(), "a.pid", "41"))
	began := time.Now()
	if proctest.Must(t, removeOne(d)); time.Since(began) < Quarantine {
		t.Errorf("it was gone for good after %v", time.Since(began))
	}
}

func TestRemoveDoesNotWaitWhenNothingWasSetAside(t *testing.T) {
	d := doom(t, put(t, t.TempDir(), "a.pid", "41"))
	proctest.Must(t, os.Remove(d.File.Path))
	// This clock moves only by sleeping.
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		if err := removeOne(d); !errors.Is(err, ErrChanged) || time.Since(began) > 0 {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}

func TestRemoveYieldsToTheAgentsOwnLock(t *testing.T) {
	dir := t.TempDir()
	group := Group{Files: []Doomed{doom(t, put(t, dir, "a.pid", "41"))}, Coordinator: filepath.Join(dir, "own")}
	release, err := coordinate(group.Coordinator, Bounds{})
	proctest.Must(t, err)
	defer release()
	if Remove([]Group{group})[0] == nil {
		t.Error("it gave no error")
	}
	holds(t, dir, map[string]string{"a.pid": "41", "own": ""})
}

func TestPutBackStaysInItsFolder(t *testing.T) {
	elsewhere := t.TempDir()
	d := doom(t, put(t, t.TempDir(), "a.pid", "41"))
	proctest.Must(t, setAside([]Doomed{d}))
	if d.File.Path = filepath.Join(elsewhere, "a.pid"); PutBack(d) == nil {
		t.Error("it gave no error")
	}
	holds(t, elsewhere, nil)
}

func TestAJSONLockAsPeopleSaveItGivesItsPidOrTheCause(t *testing.T) {
	for text, flaw := range map[string]string{
		`{"pid": 42.0}`: "", "\ufeff{\r\n\"pid\": \" 42\"\r\n}\r\n": "",
		`{"pid": 42.5}`:                        "not a whole number",
		"// note\n{\n\"pid\": 42\n}\n":         "not valid JSON, at line 1",
		"\n{\n\"pid\": 42,\n}\n":               "not valid JSON, at line 4",
		`{"a":` + strings.Repeat("[", 100_000): "not valid JSON",
	} {
		claims, _ := new(Reader).Claims(PlainFile(put(t, t.TempDir(), "app.lock", text)))
		if len(claims) != 1 || (claims[0].PID == 42) != (flaw == "") || !strings.Contains(claims[0].Flaw, flaw) || claims[0].Removal.NamedOnly == "" {
			t.Errorf("%.40q: got %+v, want %q", text, claims, flaw)
		}
	}
}

func TestAFileTooLargeToReadIsNamed(t *testing.T) {
	dir := t.TempDir()
	path := put(t, dir, "dump.json", strings.Repeat(" ", MaxClaim+1))
	if claims, problems := new(Reader).Claims(PlainDir(dir)); len(claims) > 0 || len(problems) != 1 || problems[0].Path != path {
		t.Errorf("got %+v and %+v", claims, problems)
	}
}
