package fakekernel

import (
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"agentwall/proc"
)

// NewMacOS is New for a Mac. Start times are microseconds of the wall clock, and Apple's programs hide their environment.
// There are no namespaces, subreapers or last pid, no table says who holds a lock, and memory and CPU time take a Measure.
func NewMacOS() *Kernel { return newKernel(true) }

// Systems makes each kind of kernel, by the name that Go has for it.
var Systems = map[string]func() *Kernel{"linux": New, "darwin": NewMacOS}

// Tests put agents in /usr/bin too, so Apple's programs there go by name.
var (
	appleFolders  = []string{"/bin", "/sbin", "/usr/sbin", "/usr/libexec"}
	applePrograms = []string{"/usr/bin/env", "/usr/bin/login", "/usr/bin/perl", "/usr/bin/ssh", "/usr/bin/tail", "/usr/bin/vim"}
)

// shownEnv is the environment as others can read it. See sysctl_procargsx in XNU's bsd/kern/kern_sysctl.c.
func (k *Kernel) shownEnv(p *Process) map[string]string {
	if k.macOS && (slices.Contains(appleFolders, filepath.Dir(p.exe)) || slices.Contains(applePrograms, p.exe)) {
		return nil
	}
	return p.env
}

// lockOnMacOS names a holder only if any other is its child.
func (k *Kernel) lockOnMacOS(file proc.File) (lock proc.KernelLock) {
	holds := func(p *Process) bool {
		return slices.Contains(p.files, openFile{dev: file.Dev, inode: file.Inode, locked: true})
	}
	for _, p := range k.processes {
		if !holds(p) || holds(p.parent) {
			continue
		}
		if lock.Held {
			return proc.KernelLock{Held: true}
		}
		lock = proc.KernelLock{Held: true, Holder: p.Identity}
	}
	return lock
}

// RecordedStart is the start as an agent writes it down: ticks on Linux, and on macOS what ps prints in UTC.
func (p *Process) RecordedStart() string {
	if p.kernel.macOS {
		return time.UnixMicro(int64(p.Start)).UTC().Format(time.ANSIC)
	}
	return strconv.FormatUint(p.Start, 10)
}
