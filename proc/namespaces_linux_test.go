package proc_test

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"agentwall/locks"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func mount(t *testing.T, source, target, kind string, flags uintptr, options string) {
	t.Helper()
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		proctest.Unavailable(t, "cannot mount on "+target+": "+err.Error())
	}
	t.Cleanup(func() { _ = unix.Unmount(target, unix.MNT_DETACH) })
}

func TestATickFindsNewProcessesUnderLxcfs(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	mount(t, h.Write("loadavg", "0.10 0.10 0.10 1/900 77777\n"), "/proc/loadavg", "", unix.MS_BIND, "")
	for _, kernel := range []string{"with ns_last_pid", "without it"} {
		if kernel == "without it" {
			mount(t, "none", "/proc/sys/kernel", "tmpfs", 0, "")
		}
		table := proc.NewTable(proc.Native, proc.Want{})
		proctest.Must(t, table.Scan(false))
		c := h.Start("sleep", "600")
		if proctest.Must(t, table.Tick(nil)); table.Find(c.Identity) == nil || proc.LastPID() == 77777 {
			t.Errorf("%s: found %v, and the last pid is %d", kernel, table.Find(c.Identity), proc.LastPID())
		}
	}
}

// The layers of an overlay repeat inode numbers within one file system, as btrfs subvolumes do.
func TestALockOnTheSameInodeNumberElsewhereIsNotThisFiles(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	layers := "lowerdir=" + h.SmallDisk("one") + ":" + h.SmallDisk("two")
	h.Write("one/held.pid", "")
	h.Write("two/free.pid", "")
	proctest.Must(t, os.Mkdir(h.Path("both"), 0o700))
	mount(t, "overlay", h.Path("both"), "overlay", 0, layers+",xino=off")
	held, _ := locks.Stat(h.Path("both/held.pid"))
	free, _ := locks.Stat(h.Path("both/free.pid"))
	if held.Inode != free.Inode || held.Dev == free.Dev {
		t.Skip("this kernel does not repeat inode numbers across layers")
	}
	file, err := os.Open(held.Path)
	proctest.Must(t, err)
	defer file.Close()
	proctest.Must(t, unix.Flock(int(file.Fd()), unix.LOCK_EX))
	if lock := new(proc.Locks).On(held, 0, true); !lock.Held || lock.Holder.PID != os.Getpid() {
		t.Errorf("the held file: %+v", lock)
	}
	if lock := new(proc.Locks).On(free, 0, true); lock != (proc.KernelLock{}) {
		t.Errorf("the free file: %+v", lock)
	}
	// This kind of lock names no holder in the kernel's table.
	proctest.Must(t, unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK}))
	if lock := new(proc.Locks).On(free, 0, true); lock != (proc.KernelLock{Possible: true}) {
		t.Errorf("the free file, beside a lock with no holder: %+v", lock)
	}
}
