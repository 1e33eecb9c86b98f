package locks

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

func doom(t *testing.T, path string) Doomed {
	t.Helper()
	c, err := Read(path)
	proctest.Must(t, err)
	return Doom(c.File)
}

func holds(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		got[e.Name()] = string(Slurp(filepath.Join(dir, e.Name())))
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func TestRemoveSparesASuccessor(t *testing.T) {
	for _, how := range []string{"absent", "creates", "renames over", "rewrites", "flocks"} {
		for _, when := range []string{"before", "during the quarantine"} {
			t.Run(how+" "+when, func(t *testing.T) {
				dir := t.TempDir()
				put(t, dir, "bystander", "b")
				path := put(t, dir, "a.pid", "41")
				files := []Doomed{doom(t, put(t, dir, "a.key", "k")), doom(t, path)}
				open, err := os.OpenFile(path, os.O_RDWR, 0)
				proctest.Must(t, err)
				defer open.Close()
				if when != "before" {
					proctest.Must(t, setAside(files))
				}
				want, wantErr := map[string]string{"bystander": "b", "a.key": "k", "a.pid": "42"}, ErrChanged
				switch how {
				case "absent":
					want, wantErr = map[string]string{"bystander": "b"}, nil
				case "creates":
					_ = os.Remove(path)
					put(t, dir, "a.pid", "42")
				case "renames over":
					proctest.Must(t, os.Rename(put(t, dir, "new", "42"), path))
				case "rewrites":
					_, err = open.WriteString("42")
					// With the old mtime, only the bytes tell.
					_, _ = os.Chtimes(path, time.Time{}, files[1].File.ModTime), os.Chtimes(files[1].Aside, time.Time{}, files[1].File.ModTime)
				case "flocks":
					err, want["a.pid"], wantErr = syscall.Flock(int(open.Fd()), syscall.LOCK_SH), "41", ErrLocked
				}
				proctest.Must(t, err)
				if when == "before" {
					err = Remove([]Group{{Files: files}})[0]
				} else if err = finish(files); how == "creates" || how == "renames over" {
					wantErr = nil
					delete(want, "a.key")
				}
				if !errors.Is(err, wantErr) {
					t.Errorf("got %v, want %v", err, wantErr)
				}
				holds(t, dir, want)
			})
		}
	}
}

func TestPutBackNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	d := doom(t, put(t, dir, "a.pid", "41"))
	proctest.Must(t, setAside([]Doomed{d}))
	put(t, dir, "a.pid", "42")
	if PutBack(d) == nil {
		t.Error("a taken name gave no error")
	}
	holds(t, dir, map[string]string{"a.pid": "42", filepath.Base(d.Aside): "41"})
	proctest.Must(t, os.Remove(d.File.Path))
	if PutBack(Doomed{File: d.File, Aside: put(t, dir, "bystander", "b")}) == nil {
		t.Error("a file that was never set aside was moved")
	}
	proctest.Must(t, errors.Join(PutBack(d), PutBack(d)))
	holds(t, dir, map[string]string{"a.pid": "41", "bystander": "b"})
}

func TestRestore(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	dir := t.TempDir()
	file, folder := put(t, dir, "a.pid", "41"), filepath.Join(dir, "b.lock")
	proctest.Must(t, errors.Join(os.Mkdir(folder, 0o700), os.Chmod(folder, 0o775), os.Chmod(file, 0o664), os.Chtimes(file, time.Time{}, time.Unix(1e9, 0))))
	for _, path := range []string{file, folder, put(t, dir, "SingletonLock", "->box-41")} {
		before, err := Read(path)
		proctest.Must(t, errors.Join(err, Remove([]Group{{Files: []Doomed{Doom(before.File)}}})[0]))
		if _, err := Stat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("%s is still there", path)
		}
		proctest.Must(t, Restore(before, Bounds{}))
		before.Bytes = []byte("other")
		if err := Restore(before, Bounds{}); !errors.Is(err, ErrTaken) {
			t.Errorf("%s: restoring over it gave %v", path, err)
		}
		if after, _ := Read(path); after.Mode != before.Mode || after.Digest != before.Digest || !after.ModTime.Equal(before.ModTime) {
			t.Errorf("got %+v, want %+v", after.File, before.File)
		}
	}
	holds(t, dir, map[string]string{"a.pid": "41", "b.lock": "", "SingletonLock": ""})
}
