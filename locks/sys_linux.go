package locks

import (
	"errors"

	"golang.org/x/sys/unix"
)

// searchOnly opens a folder that we may enter, whether or not we may list it.
const searchOnly = unix.O_PATH

// renameExclusive gives errors.ErrUnsupported on a file system that has no such call, such as NFS.
func renameExclusive(dir folder, from, to string) error {
	err := unix.Renameat2(int(dir), from, int(dir), to, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}
