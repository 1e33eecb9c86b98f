package fakekernel

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"agentwall/proc"
)

// Spec describes a new process. What it leaves out is inherited from the parent.
type Spec struct {
	// Exe defaults to Argv[0], and Argv to Exe alone. With neither, the child runs the parent's program.
	Exe  string
	Argv []string
	// Env is added to the parent's environment, or replaces it with ClearEnv.
	Env      map[string]string
	ClearEnv bool
	Cwd      string
	UID      *int
	// Service names a systemd service or a container.
	Service string
	// NewSession calls setsid, which also gives up the parent's terminal. TTY is a terminal to take.
	NewSession bool
	TTY        uint64

	// The rest is never inherited.

	// Namespace makes the process the first of a new pid namespace with this number. Its descendants are numbered on from 2.
	Namespace uint64
	// Subreaper adopts its orphaned descendants in place of pid 1.
	Subreaper bool
	// KeepsZombies leaves each dead child a zombie until the test collects it.
	KeepsZombies bool
	RSS          uint64
}

// container is a pid namespace below the first.
type container struct {
	namespace uint64
	lastPID   int
}

// Process is a test's handle on a process. Its identity stays readable after the process has gone.
type Process struct {
	proc.Identity
	kernel *Kernel
	parent *Process
	// container is nil in the first pid namespace.
	container *container
	innerPID  int

	exe, cwd, service string
	argv              []string
	env               map[string]string
	uid, session      int
	tty, rss          uint64
	cpu               time.Duration

	subreaper, keepsZombies, stopped bool
	// exit is nil while the process lives.
	exit *proc.Exit
	// firstSeen is the wall clock when the process was first read.
	firstSeen time.Time
	orphaned  string
	written   uint64

	files    []openFile
	channels []proc.Channel
	handlers map[syscall.Signal]func()
	// pending are the signals that wait for a stopped process to continue.
	pending []syscall.Signal
	watches []*exitWatch
}

// Spawn starts a child of pid 1. Unless the spec says otherwise, it runs as the test's own user.
func (k *Kernel) Spawn(spec Spec) *Process {
	defer k.locked()()
	spec.UID = cmp.Or(spec.UID, new(os.Getuid()))
	return k.spawn(k.processes[initPID], spec)
}

// Spawn starts a child. It inherits no files, sockets or signal handlers.
func (p *Process) Spawn(spec Spec) *Process {
	defer p.lockedAlive()()
	return p.kernel.spawn(p, spec)
}

// spawn takes one tick, so that two processes never have the same identity.
func (k *Kernel) spawn(parent *Process, spec Spec) *Process {
	for k.processes[k.nextPID] != nil {
		k.nextPID++
	}
	k.lastPID = k.nextPID
	k.nextPID++
	k.uptime += proc.Tick
	p := &Process{
		Identity: proc.Identity{PID: k.lastPID, Start: uint64(k.uptime / proc.Tick)}, kernel: k, parent: parent,
		exe: parent.exe, argv: parent.argv, env: parent.env, cwd: parent.cwd, service: parent.service,
		uid: parent.uid, session: parent.session, tty: parent.tty,
	}
	if k.macOS {
		p.Start = uint64(k.now().UnixMicro())
	}
	if p.container = parent.container; spec.Namespace != 0 {
		p.container = &container{namespace: spec.Namespace}
	}
	if p.container != nil {
		p.container.lastPID++
		p.innerPID = p.container.lastPID
	}
	p.apply(spec)
	k.processes[p.PID] = p
	return p
}

func (p *Process) apply(spec Spec) {
	switch {
	case len(spec.Argv) > 0:
		p.exe, p.argv = cmp.Or(spec.Exe, spec.Argv[0]), slices.Clone(spec.Argv)
	case spec.Exe != "":
		p.exe, p.argv = spec.Exe, []string{spec.Exe}
	}
	env := map[string]string{}
	if !spec.ClearEnv {
		maps.Copy(env, p.env)
	}
	maps.Copy(env, spec.Env)
	p.env = env
	if spec.NewSession {
		p.session, p.tty = p.PID, 0
	}
	if spec.UID != nil {
		p.uid = *spec.UID
	}
	p.cwd, p.service = cmp.Or(spec.Cwd, p.cwd), cmp.Or(spec.Service, p.service)
	p.tty, p.rss = cmp.Or(spec.TTY, p.tty), cmp.Or(spec.RSS, p.rss)
	p.subreaper, p.keepsZombies = p.subreaper || spec.Subreaper, p.keepsZombies || spec.KeepsZombies
}

// lockedAlive takes the kernel's lock on behalf of a process, which must be alive to do anything.
func (p *Process) lockedAlive() (unlock func()) {
	unlock = p.kernel.locked()
	if p.exit != nil {
		unlock()
		panic(fmt.Sprintf("fakekernel: process %v has ended", p.Identity))
	}
	return unlock
}

// Exec runs another program under the same identity. What the spec leaves out stays, except for signal handlers.
func (p *Process) Exec(spec Spec) {
	defer p.lockedAlive()()
	p.apply(spec)
	p.handlers = nil
}

// Chdir changes the process's folder.
func (p *Process) Chdir(dir string) {
	defer p.lockedAlive()()
	p.cwd = dir
}

// Burn adds CPU time. It does not move the clock.
func (p *Process) Burn(cpu time.Duration) {
	defer p.lockedAlive()()
	p.cpu += cpu
}

// WriteToDisk counts bytes as written.
func (p *Process) WriteToDisk(bytes uint64) {
	defer p.lockedAlive()()
	p.written += bytes
}

// OrphanOutput leaves the process with an output that nobody reads, as when its launcher has died.
func (p *Process) OrphanOutput() {
	defer p.lockedAlive()()
	p.orphaned = "nobody reads its output"
}

// Exit ends the process with an exit code.
func (p *Process) Exit(code int) {
	defer p.lockedAlive()()
	p.end(proc.Exit{Code: code})
}

// Die ends the process by a signal that the code under test did not send.
func (p *Process) Die(signal syscall.Signal) {
	defer p.lockedAlive()()
	p.end(proc.Exit{Signal: int(signal)})
}

// Ended is how the process ended, or nil while it lives.
func (p *Process) Ended() *proc.Exit {
	defer p.kernel.locked()()
	if p.exit == nil {
		return nil
	}
	return new(*p.exit)
}

// Collect removes a zombie, as its parent's wait would.
func (p *Process) Collect() {
	defer p.kernel.locked()()
	if p.exit == nil || p.kernel.processes[p.PID] != p {
		panic(fmt.Sprintf("fakekernel: process %v is no zombie", p.Identity))
	}
	delete(p.kernel.processes, p.PID)
}

func (p *Process) end(exit proc.Exit) {
	k := p.kernel
	p.exit, p.stopped, p.rss, p.files, p.channels = &exit, false, 0, nil, nil
	for _, other := range k.processes {
		if p.innerPID == 1 && other.container == p.container && other.exit == nil {
			other.end(proc.Exit{Signal: int(syscall.SIGKILL)})
		}
	}
	adopter := p.parent
	for adopter.PID > initPID && (!adopter.subreaper || k.macOS) {
		adopter = adopter.parent
	}
	for pid, other := range k.processes {
		if other.parent == p {
			other.parent = adopter
		}
		if other.exit != nil && !other.parent.keepsZombies {
			delete(k.processes, pid)
		}
	}
	for _, watch := range p.watches {
		watch.finish(proc.Death{Identity: p.Identity, Time: k.now(), Exit: new(exit)}, nil)
	}
}

// stat is the process's entry in the table.
func (p *Process) stat() proc.Process {
	const maxComm = 15
	if p.firstSeen.IsZero() {
		p.firstSeen = p.kernel.now()
	}
	_, comm := filepath.Split(p.exe)
	entry := proc.Process{
		Identity: p.Identity, PPID: p.parent.PID, Session: p.session, TTY: p.tty, Comm: comm[:min(len(comm), maxComm)],
		Started: p.kernel.bootTime.Add(time.Duration(p.Start) * proc.Tick),
		RSS:     p.rss, CPUTime: p.cpu, Zombie: p.exit != nil, Stopped: p.stopped,
	}
	if p.kernel.macOS {
		entry.Started, entry.RSS, entry.CPUTime = time.UnixMicro(int64(p.Start)), 0, 0
	}
	return entry
}
