// Package fakekernel is a proc.Kernel in memory, which behaves as Linux or macOS does. With it, a reused pid, an
// adopted child or a step of the clock takes a few lines of a fast test. Only tests may import it.
//
//	k := fakekernel.New()
//	agent := k.Spawn(fakekernel.Spec{Exe: "/usr/bin/claude", NewSession: true})
//	tool := agent.Spawn(fakekernel.Spec{Argv: []string{"sleep", "60"}})
//	agent.Die(syscall.SIGKILL) // pid 1 adopts the tool
//	k.SetNextPID(agent.PID)
//
// Everything is safe for concurrent use. A scenario that could not happen, such as a dead process that forks, panics.
package fakekernel

import (
	"fmt"
	"os"
	"sync"
	"time"

	"agentwall/proc"
)

const (
	initPID = 1
	selfPID = 2
	// firstPID is the number of the first process that a test spawns.
	firstPID = 1000
	// initialUptime leaves room for files that were written earlier in this boot.
	initialUptime = time.Hour
)

// Kernel is a machine with no processes but pid 1 and the observer, until a test spawns some.
type Kernel struct {
	mu        sync.Mutex
	macOS     bool
	bootTime  time.Time
	uptime    time.Duration
	boots     int
	processes map[int]*Process
	lastPID   int
	nextPID   int
	// lastChannel is the id of the newest socket or pipe.
	lastChannel uint64
	sent        []SentSignal
}

var _ proc.Kernel = (*Kernel)(nil)

// New returns a machine that booted an hour ago. Its clock starts at the real time, because claims are real
// files, and moves only when the test moves it.
func New() *Kernel { return newKernel(false) }

func newKernel(macOS bool) *Kernel {
	k := &Kernel{macOS: macOS, bootTime: time.Now().Round(0).Add(-initialUptime)}
	k.boot()
	k.uptime = initialUptime
	return k
}

func (k *Kernel) boot() {
	k.boots++
	k.processes, k.nextPID = map[int]*Process{}, initPID
	first := k.spawn(&Process{uid: 0, cwd: "/"}, Spec{Exe: "/sbin/init", NewSession: true})
	k.spawn(first, Spec{Exe: "/usr/bin/agentwall", NewSession: true, UID: new(os.Getuid())})
	k.nextPID = firstPID
}

// locked takes the kernel's lock, and returns the function that releases it.
func (k *Kernel) locked() (unlock func()) {
	k.mu.Lock()
	return k.mu.Unlock
}

func (k *Kernel) now() time.Time { return k.bootTime.Add(k.uptime) }

// Now implements proc.Kernel.
func (k *Kernel) Now() time.Time {
	defer k.locked()()
	return k.now()
}

// Machine implements proc.Kernel.
func (k *Kernel) Machine() proc.Machine {
	defer k.locked()()
	m := proc.Machine{
		OS: "linux", Host: "fake-host", MachineID: "fake-machine", Namespace: proc.FirstNamespace,
		Boot: fmt.Sprintf("00000000-0000-4000-8000-%012d", k.boots), BootTime: k.bootTime,
	}
	if k.macOS {
		m.OS, m.MachineID, m.Namespace = "darwin", "", 0
	}
	return m
}

// Self implements proc.Kernel.
func (*Kernel) Self() int { return selfPID }

// Observer is the process whose pid Self returns.
func (k *Kernel) Observer() *Process {
	defer k.locked()()
	return k.processes[selfPID]
}

// Init is pid 1. In a container it can be any program, which Exec makes it.
func (k *Kernel) Init() *Process {
	defer k.locked()()
	return k.processes[initPID]
}

// Advance lets time pass.
func (k *Kernel) Advance(d time.Duration) {
	defer k.locked()()
	k.uptime += d
}

// StepClock sets the wall clock forwards or back. Start ticks stay, so the boot time and every start time move with it.
// On macOS a start time stays as it was stamped.
func (k *Kernel) StepClock(d time.Duration) {
	defer k.locked()()
	k.bootTime = k.bootTime.Add(d)
}

// Reboot ends every process and starts a new boot now, in which pids and ticks start over. Open exit watches fail.
func (k *Kernel) Reboot() {
	defer k.locked()()
	for _, p := range k.processes {
		p.exit = &proc.Exit{}
		for _, watch := range p.watches {
			watch.Close()
		}
	}
	k.bootTime, k.uptime = k.now(), 0
	k.boot()
}

// SetNextPID chooses the pid of the next process, which is how a test reuses a number. Later pids count on from there.
func (k *Kernel) SetNextPID(pid int) {
	defer k.locked()()
	if k.processes[pid] != nil || proc.CheckPID(int64(pid)) != nil {
		panic(fmt.Sprintf("fakekernel: pid %d is not free", pid))
	}
	k.nextPID = pid
}
