package locks

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// system holds the calls in which file systems differ, so that tests can imitate NFS.
var system = struct {
	renameExclusive func(dir folder, from, to string) error
	link            func(fromDir int, from string, toDir int, to string, flags int) error
	flock           func(fd, how int) error
	recordLock      func(fd uintptr, command int, lock *unix.Flock_t) error
}{renameExclusive, unix.Linkat, unix.Flock, unix.FcntlFlock}

// takeName moves an agent's file to a name of ours in one step, so that
// whichever file has the name at that moment is moved, and none is deleted.
func (f folder) takeName(name, aside string) error {
	err := system.renameExclusive(f, name, aside)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	// The way back will be a hard link. Where none can be made, the file stays as it is.
	if file, _ := f.stat(name, name); !file.Mode.IsDir() {
		if err := system.link(int(f), name, int(f), aside, 0); err != nil {
			return err
		}
		if err := f.unlink(aside); err != nil {
			return err
		}
	}
	// Our name is random, so there is nothing to overwrite.
	return unix.Renameat(int(f), name, int(f), aside)
}

// giveName moves a file from a name of ours to an agent's. It never overwrites, and unlinks only our name.
func (f folder) giveName(aside, name string) error {
	ours, err := f.stat(aside, aside)
	if err != nil {
		return err
	}
	if err = system.renameExclusive(f, aside, name); errors.Is(err, errors.ErrUnsupported) {
		if ours.Mode.IsDir() {
			return f.giveFolderName(aside, name)
		}
		if err = system.link(int(f), aside, int(f), name, 0); err == nil {
			return f.unlink(aside)
		}
	}
	// An earlier try that was cut off after its link left the file under both names.
	if errors.Is(err, fs.ErrExist) {
		if named, _ := f.stat(name, name); named.Same(ours) {
			return f.unlink(aside)
		}
	}
	return err
}

// giveFolderName reserves the name first, because a rename would replace a successor's empty folder.
func (f folder) giveFolderName(aside, name string) error {
	if err := unix.Mkdirat(int(f), name, 0o700); err != nil {
		return err
	}
	return unix.Renameat(int(f), aside, int(f), name)
}
