package locks

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// ErrTaken says that a restored file's name belongs to another file now.
var ErrTaken = errors.New("another file has its name now")

// Restore puts a copy back with its mode, mtime and user. It appears whole, and never overwrites.
func Restore(c Content) error {
	staged := asideName(c.Path)
	err := stage(staged, c)
	if err == nil {
		err = renameExclusive(staged, c.Path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(staged)
	if errors.Is(err, fs.ErrExist) {
		return ErrTaken
	}
	return errors.New(Cause(err))
}

func stage(path string, c Content) error {
	var err error
	switch {
	case c.Mode&fs.ModeSymlink != 0:
		err = os.Symlink(string(c.Bytes), path)
	case c.Mode.IsDir():
		if err = os.Mkdir(path, 0o700); err == nil {
			err = os.Chmod(path, c.Mode.Perm()) // the umask applies to Mkdir
		}
	default:
		err = writeNew(path, c)
	}
	if err != nil {
		return err
	}
	// Left as root's, another user's file would be trusted to direct a signal.
	if os.Getuid() == 0 {
		if err := os.Lchown(path, c.UID, -1); err != nil {
			return err
		}
	}
	stamp := unix.NsecToTimespec(c.ModTime.UnixNano())
	return unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}

func writeNew(path string, c Content) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(c.Bytes)
	return errors.Join(err, file.Chmod(c.Mode.Perm()), file.Close())
}
