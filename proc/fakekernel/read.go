package fakekernel

import (
	"maps"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"agentwall/proc"
)

// living is the process with a pid. For a zombie or a free pid it is an empty one, of which nothing can be read.
func (k *Kernel) living(pid int) *Process {
	if p := k.processes[pid]; p != nil && p.exit == nil {
		return p
	}
	return &Process{}
}

// Processes implements proc.Kernel.
func (k *Kernel) Processes() ([]proc.Process, error) {
	defer k.locked()()
	var all []proc.Process
	for _, pid := range slices.Sorted(maps.Keys(k.processes)) {
		all = append(all, k.processes[pid].stat())
	}
	return all, nil
}

// Lookup implements proc.Kernel.
func (k *Kernel) Lookup(pid int) (proc.Process, proc.Presence) {
	defer k.locked()()
	if p := k.processes[pid]; p != nil {
		return p.stat(), proc.Present
	}
	return proc.Process{}, proc.Absent
}

// LastPID implements proc.Kernel.
func (k *Kernel) LastPID() int {
	defer k.locked()()
	if k.macOS {
		return 0
	}
	return k.lastPID
}

// CPUClock implements proc.Kernel. It tells nothing, since a fake process changes without having run.
func (*Kernel) CPUClock(int) time.Duration { return 0 }

// Program implements proc.Kernel. An interpreter's script need not exist, but a real symlink to it is followed.
func (k *Kernel) Program(pid int, want proc.Want) (program proc.Program, torn bool) {
	defer k.locked()()
	p := k.living(pid)
	program.Exe = p.exe
	for name, value := range k.shownEnv(p) {
		if !want.Env[name] {
			continue
		}
		if program.Env == nil {
			program.Env = map[string]string{}
		}
		program.Env[name] = value
	}
	if program.Interpreted() || want.Argv != nil && want.Argv(program.Base()) {
		program.Argv = slices.Clone(p.argv)
	}
	if i := program.ScriptIndex(); i > 0 {
		program.Script = program.Argv[i]
		if !filepath.IsAbs(program.Script) {
			program.Script = filepath.Join(p.cwd, program.Script)
		}
		if resolved, err := filepath.EvalSymlinks(program.Script); err == nil {
			program.Script = resolved
		}
	}
	return program, false
}

// Environment implements proc.Kernel.
func (k *Kernel) Environment(id proc.Identity) map[string]string {
	defer k.locked()()
	if p := k.living(id.PID); p.Identity == id && len(k.shownEnv(p)) > 0 {
		return maps.Clone(p.env)
	}
	return nil
}

// Details implements proc.Kernel.
func (k *Kernel) Details(pid int) proc.Details {
	defer k.locked()()
	p := k.living(pid)
	return proc.Details{Argv: slices.Clone(p.argv), Cwd: p.cwd, HandlesTerm: p.handlers[syscall.SIGTERM] != nil}
}

// Cwd implements proc.Kernel.
func (k *Kernel) Cwd(pid int) string { return k.Details(pid).Cwd }

// UID implements proc.Kernel.
func (k *Kernel) UID(pid int) (uid int, ok bool) {
	defer k.locked()()
	if p := k.processes[pid]; p != nil {
		return p.uid, true
	}
	return 0, false
}

// Namespace implements proc.Kernel.
func (k *Kernel) Namespace(pid int) uint64 {
	defer k.locked()()
	if p := k.processes[pid]; p != nil && p.container != nil {
		return p.container.namespace
	} else if p != nil && !k.macOS {
		return proc.FirstNamespace
	}
	return 0
}

// InnerPIDs implements proc.Kernel.
func (k *Kernel) InnerPIDs(pid int) []int {
	defer k.locked()()
	if p := k.processes[pid]; p != nil && p.container != nil {
		return []int{p.innerPID}
	}
	return nil
}

// RootFolder implements proc.Kernel. Every container sees the same files as the test.
func (*Kernel) RootFolder(int) string { return "" }

// BootClock implements proc.Kernel. There is one time namespace.
func (*Kernel) BootClock(int) proc.BootClock { return proc.BootClock{} }

// EntryTime implements proc.Kernel. A later step of the clock does not move it.
func (k *Kernel) EntryTime(pid int) time.Time {
	defer k.locked()()
	p := k.processes[pid]
	if p == nil || k.macOS {
		return time.Time{}
	}
	p.stat()
	return p.firstSeen
}

// Service implements proc.Kernel.
func (k *Kernel) Service(pid int) string {
	defer k.locked()()
	return k.living(pid).service
}

// BytesWritten implements proc.Kernel.
func (k *Kernel) BytesWritten(pid int) uint64 {
	defer k.locked()()
	if k.macOS {
		return 0
	}
	return k.living(pid).written
}

// Orphaned implements proc.Kernel.
func (k *Kernel) Orphaned(pid int) string {
	defer k.locked()()
	return k.living(pid).orphaned
}

// Measure implements proc.Kernel. On Linux, Lookup has read memory and CPU time already.
func (k *Kernel) Measure(entry *proc.Process) {
	defer k.locked()()
	if p := k.living(entry.PID); k.macOS {
		entry.RSS, entry.CPUTime = p.rss, p.cpu
	}
}
