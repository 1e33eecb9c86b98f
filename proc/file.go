package proc

import (
	"io/fs"
	"time"
)

// File is a file as it was when it was read.
type File struct {
	Path    string
	Dev     uint64
	Inode   uint64
	Mode    fs.FileMode
	UID     int
	Size    int64
	ModTime time.Time
	// Digest covers the bytes, or a symlink's target.
	Digest string
}

// Same reports that both are one inode with the same content.
func (f File) Same(other File) bool {
	return f.Dev == other.Dev && f.Inode == other.Inode && f.Digest == other.Digest
}

// KernelLock is what is known of flock and fcntl locks on a claim's file.
type KernelLock struct {
	Held bool
	// Holder is the process that has the file open, if one can be seen.
	Holder Identity
	// Blind is why a holder could go unnoticed.
	Blind string
	// Possible says that a lock is held on this file or on another with its inode number, and that nothing shows which.
	Possible bool
}
