package locks

import "golang.org/x/sys/unix"

// searchOnly opens a folder in order to reach the files in it.
const searchOnly = unix.O_RDONLY

// renameExclusive gives errors.ErrUnsupported on a file system that has no such call, such as NFS.
func renameExclusive(dir folder, from, to string) error {
	return unix.RenameatxNp(int(dir), from, int(dir), to, unix.RENAME_EXCL)
}
