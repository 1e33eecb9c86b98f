package fakekernel

import (
	"os"
	"slices"
	"syscall"

	"agentwall/proc"
)

// openFile is a real file, known by its inode as a descriptor knows it.
type openFile struct {
	dev, inode uint64
	locked     bool
}

func statFile(path string) openFile {
	info, err := os.Stat(path)
	if err != nil {
		panic("fakekernel: " + err.Error())
	}
	st := info.Sys().(*syscall.Stat_t)
	return openFile{dev: uint64(st.Dev), inode: st.Ino} //nolint:unconvert // 32 bits on macOS
}

func (f openFile) is(dev, inode uint64) bool { return f.dev == dev && f.inode == inode }

// Open keeps a real file open until the process closes it or ends.
func (p *Process) Open(path string) { p.open(path, false) }

// Lock opens a real file, and holds a kernel lock on it.
func (p *Process) Lock(path string) { p.open(path, true) }

func (p *Process) open(path string, locked bool) {
	file := statFile(path)
	file.locked = locked
	defer p.lockedAlive()()
	p.files = append(p.files, file)
}

// Close closes a file, which releases its lock.
func (p *Process) Close(path string) {
	file := statFile(path)
	defer p.lockedAlive()()
	p.files = slices.DeleteFunc(p.files, func(f openFile) bool { return f.is(file.dev, file.inode) })
}

// HasOpen implements proc.Kernel.
func (k *Kernel) HasOpen(pid int, file proc.File) bool {
	defer k.locked()()
	return slices.ContainsFunc(k.living(pid).files, func(f openFile) bool { return f.is(file.Dev, file.Inode) })
}

// NewLockTable implements proc.Kernel. The table caches nothing, so it is never out of date.
func (k *Kernel) NewLockTable() proc.LockTable { return lockTable{k} }

type lockTable struct{ kernel *Kernel }

func (lockTable) Expire(bool) {}

// On prefers the named pid among several holders, and otherwise the oldest.
func (t lockTable) On(file proc.File, named int, _ bool) (lock proc.KernelLock) {
	defer t.kernel.locked()()
	if t.kernel.macOS {
		return t.kernel.lockOnMacOS(file)
	}
	for _, p := range t.kernel.processes {
		switch {
		case !slices.Contains(p.files, openFile{dev: file.Dev, inode: file.Inode, locked: true}):
		case p.PID == named:
			return proc.KernelLock{Held: true, Holder: p.Identity}
		case !lock.Held || p.Start < lock.Holder.Start:
			lock = proc.KernelLock{Held: true, Holder: p.Identity}
		}
	}
	return lock
}

// Mounts implements proc.Kernel. Every folder is on a local disk that no container shares.
func (k *Kernel) Mounts() proc.MountTable { return localDisk{k} }

type localDisk struct{ kernel *Kernel }

func (localDisk) Shared(string) string { return "" }

func (localDisk) InContainer(string, map[uint64]bool) bool { return false }

func (d localDisk) CanWrite(pid int, file proc.File) bool {
	uid, exists := d.kernel.UID(pid)
	return exists && (uid == 0 || uid == file.UID)
}
