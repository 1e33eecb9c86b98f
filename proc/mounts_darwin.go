package proc

import "golang.org/x/sys/unix"

// Mounts answers who else could write to a folder.
type Mounts struct{}

// ReadMounts has nothing to read: macOS is asked folder by folder.
func ReadMounts() Mounts { return Mounts{} }

// Shared says why another host could write to a folder. It is "" if none can.
func (Mounts) Shared(dir string) string {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return ""
	}
	return networkReason(unix.ByteSliceToString(fs.Fstypename[:]))
}

// InContainer is false: containers on macOS run in a VM, whose mounts cannot be seen.
func (Mounts) InContainer(string, map[uint64]bool) bool { return false }
