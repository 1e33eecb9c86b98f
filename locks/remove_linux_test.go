package locks

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

// An inode that is open cannot be given to a successor, which could then pass for the file that was judged.
func TestAFileIsHeldOpenWhileItIsSetAside(t *testing.T) {
	d, open := doom(t, put(t, t.TempDir(), "a.pid", "41")), false
	beforeEachRename(t, func() { open = proc.HasOpen(os.Getpid(), d.File) })
	if proctest.Must(t, removeOne(d)); !open {
		t.Error("it was closed before it was renamed")
	}
}

func TestARenameThatTheKernelCallsInvalidCountsAsUnsupported(t *testing.T) {
	// Moving a folder into itself gets the same EINVAL on any file system that the flag gets on NFS.
	dir := t.TempDir()
	if err := renameExclusive(anywhere, dir, filepath.Join(dir, "inside")); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestAFolderThatCannotBeWrittenIsAnObstacle(t *testing.T) {
	// No mode stops root, but a read-only mount does.
	if !proctest.InNamespace(t) {
		return
	}
	dir := t.TempDir()
	saved, err := Read(put(t, dir, "a.pid", "41"))
	proctest.Must(t, errors.Join(err, unix.Mount("none", dir, "tmpfs", unix.MS_RDONLY, "")))
	defer func() { _ = unix.Unmount(dir, 0) }()
	expectCause(t, Obstacle(saved, Bounds{}), "its folder cannot be written: read-only file system")
}
