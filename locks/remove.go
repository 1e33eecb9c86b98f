package locks

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentwall/proc"

	"golang.org/x/sys/unix"
)

const (
	asidePrefix = ".agentwall-"
	asideSuffix = ".aside"
	// Quarantine is how long a file stays set aside, so that a writer who had it open can show.
	Quarantine = 100 * time.Millisecond
	// coordinatorPatience is how long an agent's own lock is waited for.
	coordinatorPatience = 2 * time.Second
)

// ErrChanged says that a file is no longer the one that was judged.
var ErrChanged = errors.New("it changed since it was judged, so it stays")

// ErrLocked says that a process took a kernel lock on the file.
var ErrLocked = errors.New("a process now holds a kernel lock on it, so it stays")

// Doomed is a file as it was judged, with the name that it is set aside under.
type Doomed struct {
	File  proc.File
	Aside string
	// Bounds is checked anew whenever the file is touched.
	Bounds Bounds
}

// Doom picks a name in the same folder that no agent reads.
func Doom(file proc.File) Doomed { return Doomed{File: file, Aside: asideName(file.Path)} }

func asideName(path string) string {
	return filepath.Join(filepath.Dir(path), asidePrefix+rand.Text()+asideSuffix)
}

func isAside(name string) bool {
	return strings.HasPrefix(name, asidePrefix) && strings.HasSuffix(name, asideSuffix)
}

// Group is a claim and its companions. They go together or stay together.
type Group struct {
	Files []Doomed
	// Coordinator is the agent's own lock, if it has one.
	Coordinator string
}

// Remove removes each group whose files are still exactly as judged, and
// returns an error for each that it left. POSIX cannot compare and unlink in
// one step, so a file is renamed, compared again, and put back if it differs.
func Remove(groups []Group) []error {
	errs := make([]error, len(groups))
	coordinators := map[string]error{}
	for i, g := range groups {
		if _, tried := coordinators[g.Coordinator]; !tried && g.Coordinator != "" {
			release, err := coordinate(g.Coordinator, g.Files[0].Bounds)
			if coordinators[g.Coordinator] = err; err == nil {
				defer release() // held for the whole batch
			}
		}
		if errs[i] = coordinators[g.Coordinator]; errs[i] == nil {
			errs[i] = setAside(g.Files)
		}
	}
	if slices.Contains(errs, nil) {
		time.Sleep(Quarantine)
	}
	for i, g := range groups {
		if errs[i] == nil {
			errs[i] = finish(g.Files)
		}
	}
	return errs
}

func setAside(files []Doomed) error {
	for i, d := range files {
		moved := files[:i]
		err := d.inFolder(func(dir folder) error {
			name, aside := filepath.Base(d.File.Path), filepath.Base(d.Aside)
			held, err := dir.verify(name, d.File)
			if err != nil {
				return err
			}
			// Closing before the second comparison would let a successor have the same inode number.
			defer closeIfOpen(held)
			if err = dir.takeName(name, aside); err != nil {
				return changedIfMissing(err)
			}
			moved = files[:i+1]
			return dir.unchanged(aside, d.File)
		})
		if err != nil {
			return putBack(moved, err)
		}
	}
	return nil
}

func finish(files []Doomed) error {
	for _, d := range files {
		if err := d.inFolder(func(dir folder) error { return dir.unchanged(filepath.Base(d.Aside), d.File) }); err != nil {
			return putBack(files, err)
		}
	}
	for i, d := range files {
		if err := d.inFolder(func(dir folder) error { return dir.unlink(filepath.Base(d.Aside)) }); err != nil {
			return putBack(files[i:], errors.New(Cause(err)))
		}
	}
	return nil
}

// inFolder does some work in the file's folder, if that is still within bounds.
func (d Doomed) inFolder(work func(folder) error) error {
	dir, err := d.Bounds.open(filepath.Dir(d.File.Path))
	if err != nil {
		return changedIfMissing(err)
	}
	defer dir.close()
	return work(dir)
}

// unlink removes a file, or a lock folder with its members. It is only ever given a name that we chose.
func (f folder) unlink(aside string) error {
	file, err := f.stat(aside, aside)
	if err != nil {
		return err
	}
	if file.Mode.IsDir() {
		if inside, err := f.enter(aside, unix.O_NOFOLLOW); err == nil {
			for _, m := range f.members(aside) {
				_ = unix.Unlinkat(int(inside), m.Name, 0) // a member that stays makes the next call fail
			}
			inside.close()
		}
		return unix.Unlinkat(int(f), aside, unix.AT_REMOVEDIR)
	}
	return unix.Unlinkat(int(f), aside, 0)
}

func (f folder) unchanged(name string, want proc.File) error {
	held, err := f.verify(name, want)
	closeIfOpen(held)
	return err
}

// verify opens a file and checks that it is the one judged, and that nobody locks it.
func (f folder) verify(name string, want proc.File) (*os.File, error) {
	content, held, err := f.hold(name, want.Path)
	switch {
	case err != nil:
		err = changedIfMissing(err)
	case !content.Same(want) || !content.ModTime.Equal(want.ModTime) || content.UID != want.UID:
		err = ErrChanged
	case held != nil && locked(held):
		err = ErrLocked
	}
	if err != nil {
		closeIfOpen(held)
		return nil, err
	}
	return held, nil
}

func changedIfMissing(err error) error {
	if missing(err) {
		return ErrChanged
	}
	return errors.New(Cause(err))
}

func closeIfOpen(file *os.File) {
	if file != nil {
		_ = file.Close()
	}
}

// locked tries the lock, which is exact where the kernel's table is not. Neither kind of lock sees the other,
// except on NFS, where the query sees both and so makes up for a flock that this descriptor may not take.
func locked(file *os.File) bool {
	query := unix.Flock_t{Type: unix.F_WRLCK}
	if system.recordLock(file.Fd(), unix.F_GETLK, &query) == nil && query.Type != unix.F_UNLCK {
		return true
	}
	err := system.flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	_ = system.flock(int(file.Fd()), unix.LOCK_UN)
	return errors.Is(err, unix.EWOULDBLOCK)
}

func putBack(files []Doomed, cause error) error {
	for _, d := range files {
		if err := PutBack(d); err != nil {
			cause = fmt.Errorf("%w; %w", cause, err)
		}
	}
	return cause
}

// PutBack returns a set-aside file to its name, if it is still set aside. It never overwrites.
func PutBack(d Doomed) error {
	if !isAside(filepath.Base(d.Aside)) || filepath.Dir(d.Aside) != filepath.Dir(d.File.Path) {
		return fmt.Errorf("%s is no file that agentwall set aside", d.Aside)
	}
	dir, err := d.Bounds.open(filepath.Dir(d.Aside))
	if err == nil {
		defer dir.close()
		err = dir.giveName(filepath.Base(d.Aside), filepath.Base(d.File.Path))
	}
	if err != nil && !missing(err) {
		return fmt.Errorf("it could not get its name back (%s), and is kept as %s", Cause(err), d.Aside)
	}
	return nil
}

// coordinate takes an agent's own lock exclusively, creating its file as the agent would.
func coordinate(path string, bounds Bounds) (release func(), err error) {
	name, fd := filepath.Base(path), 0
	dir, err := bounds.open(filepath.Dir(path))
	if err == nil {
		defer dir.close()
		// NFS grants an exclusive lock only to a descriptor that is open for writing.
		fd, err = unix.Openat(int(dir), name, unix.O_RDWR|unix.O_CREAT|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the agent's own lock %s: %w", name, err)
	}
	for deadline := time.Now().Add(coordinatorPatience); ; time.Sleep(10 * time.Millisecond) {
		switch err = system.flock(fd, unix.LOCK_EX|unix.LOCK_NB); {
		case err == nil:
			return func() { _ = unix.Close(fd) }, nil
		case !errors.Is(err, unix.EWOULDBLOCK):
			_ = unix.Close(fd)
			return nil, fmt.Errorf("cannot take the agent's own lock %s: %w", name, err)
		case time.Now().After(deadline):
			_ = unix.Close(fd)
			return nil, fmt.Errorf("the agent is holding its own lock %s", name)
		}
	}
}
