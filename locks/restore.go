package locks

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ErrTaken says that a restored file's name belongs to another file now.
var ErrTaken = errors.New("another file has its name now")

// errNoFolder says that there is nowhere to restore a file to.
var errNoFolder = errors.New("its folder is no longer there")

// stagedName is where a copy is written before it gets its name. It is the same at
// every try, so that what a killed undo left can be found.
func stagedName(path string) string {
	sum := sha256.Sum256([]byte(filepath.Base(path)))
	return fmt.Sprintf("%sundo-%x%s", asidePrefix, sum[:12], asideSuffix)
}

// Obstacle says why a copy cannot be restored now. It is nil if it can, or if it is back already.
func Obstacle(c Content, bounds Bounds) error {
	dir, err := bounds.open(filepath.Dir(c.Path))
	if err != nil {
		return folderError(err)
	}
	defer dir.close()
	if dir.has(c) {
		return nil
	}
	if _, err := dir.stat(c.Name(), c.Path); err == nil {
		return ErrTaken
	}
	if err := unix.Faccessat(int(dir), ".", unix.W_OK, 0); err != nil {
		return errors.New("its folder cannot be written: " + Cause(err))
	}
	return nil
}

func folderError(err error) error {
	if missing(err) {
		return errNoFolder
	}
	return errors.New(Cause(err))
}

// has reports that a copy is in its place, down to its mtime.
func (f folder) has(c Content) bool {
	now, err := f.read(c.Name(), c.Path)
	return err == nil && now.Mode.Type() == c.Mode.Type() && now.ModTime.Equal(c.ModTime) && string(now.Bytes) == string(c.Bytes)
}

// Restore puts a copy back with its mode, mtime and user. It appears whole, and never overwrites.
// It can be repeated after an interruption at any step. Only one may run at a time.
func Restore(c Content, bounds Bounds) error {
	dir, err := bounds.open(filepath.Dir(c.Path))
	if err != nil {
		return folderError(err)
	}
	defer dir.close()
	staged := stagedName(c.Path)
	if _ = dir.unlink(staged); dir.has(c) {
		return nil
	}
	if err = dir.stage(staged, c); err == nil {
		err = dir.giveName(staged, c.Name())
	}
	if err == nil {
		return nil
	}
	_ = dir.unlink(staged)
	if errors.Is(err, fs.ErrExist) {
		return ErrTaken
	}
	return errors.New(Cause(err))
}

// DropStaged removes what an interrupted Restore of this path left behind, if anything.
func DropStaged(path string, bounds Bounds) {
	if dir, err := bounds.open(filepath.Dir(path)); err == nil {
		_ = dir.unlink(stagedName(path))
		dir.close()
	}
}

func (f folder) stage(name string, c Content) error {
	var err error
	if c.Mode&fs.ModeSymlink == 0 {
		err = f.create(name, c)
	} else if err = unix.Symlinkat(string(c.Bytes), int(f), name); err == nil && os.Getuid() == 0 {
		err = unix.Fchownat(int(f), name, c.UID, -1, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return err
	}
	stamp := unix.NsecToTimespec(c.ModTime.UnixNano())
	return unix.UtimesNanoAt(int(f), name, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}

// create makes a file or a lock folder. Mode and user are set through the descriptor, which no link can redirect.
func (f folder) create(name string, c Content) error {
	flags := unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL
	if c.Mode.IsDir() {
		if err := unix.Mkdirat(int(f), name, 0o700); err != nil {
			return err
		}
		flags = unix.O_RDONLY | unix.O_DIRECTORY
	}
	fd, err := unix.Openat(int(f), name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	if c.Mode.IsDir() {
		err = folder(fd).stageMembers(c)
	} else {
		_, err = file.Write(c.Bytes)
	}
	// Left as root's, another user's file would be trusted to direct a signal.
	if os.Getuid() == 0 {
		err = errors.Join(err, file.Chown(c.UID, -1))
	}
	return errors.Join(err, file.Chmod(c.Mode.Perm()), file.Close())
}
