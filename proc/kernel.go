package proc

import (
	"os"
	"syscall"
	"time"
)

// Kernel is all that the engine asks of the operating system about processes. Native is the real one, on
// Linux or macOS, and package fakekernel has one for tests. Its methods are safe for concurrent use.
type Kernel interface {
	Now() time.Time
	Machine() Machine
	// Self is our own pid.
	Self() int

	ProcessReader
	FileReader

	// WatchExit starts watching a process. It returns ErrGone if that has ended already.
	WatchExit(id Identity) (ExitWatch, error)
	// Signal sends a signal to exactly this process, or to nobody.
	Signal(id Identity, signal syscall.Signal) error
}

// ProcessReader reads processes. What cannot be read is the zero value.
type ProcessReader interface {
	// Processes lists them all, and Lookup reads what one pid stands for now.
	Processes() ([]Process, error)
	Lookup(pid int) (Process, Presence)
	// LastPID is the number that was handed out last, or 0 if that cannot be known.
	LastPID() int
	// CPUClock is how long a process has run, to the nanosecond. It is 0 if the kernel does not tell.
	CPUClock(pid int) time.Duration
	// Program is what a process runs. It is torn if an exit or an exec came in the middle of the read.
	Program(pid int, want Want) (program Program, torn bool)
	// Environment is every variable that a process was started with, secrets included.
	Environment(id Identity) map[string]string
	Details(pid int) Details
	Cwd(pid int) string
	UID(pid int) (uid int, ok bool)
	// Namespace is the inode of a process's pid namespace, and InnerPIDs its numbers in the namespaces below ours.
	Namespace(pid int) uint64
	InnerPIDs(pid int) []int
	BootClock(pid int) BootClock
	// RootFolder is the way to a process's own view of the files, or "" if that cannot differ from ours.
	RootFolder(pid int) string
	// EntryTime is the wall clock at the time that a process was first looked at.
	EntryTime(pid int) time.Time
	// Service names the service or container that a process runs in.
	Service(pid int) string
	// Orphaned says how a process's output shows that its launcher died.
	Orphaned(pid int) string
	// BytesWritten is how much a process and its finished children have written to disk.
	BytesWritten(pid int) uint64
	// Measure fills in memory and CPU time, where Lookup leaves them out.
	Measure(p *Process)
	// Ports are the TCP ports that each process listens on, and Channels all its sockets and pipes.
	Ports(pids []int) map[int][]int
	Channels(pids []int) (map[int][]Channel, error)
	// PortInUse reports a listener on a TCP port, also one whose process is hidden from us.
	PortInUse(port int) bool
}

// FileReader tells what the kernel knows of files.
type FileReader interface {
	HasOpen(pid int, file File) bool
	// NewLockTable returns a table that has read nothing yet, and Mounts the mount table as it is now.
	NewLockTable() LockTable
	Mounts() MountTable
}

// LockTable finds kernel locks and their holders, and remembers what it has read until it expires.
type LockTable interface {
	On(file File, named int, search bool) KernelLock
	Expire(all bool)
}

// MountTable answers who else could write to a folder.
type MountTable interface {
	Shared(dir string) string
	InContainer(dir string, namespaces map[uint64]bool) bool
	CanWrite(pid int, file File) bool
}

// ExitWatch waits for one process to end, without polling.
type ExitWatch interface {
	// Wait blocks until the process ends. It fails once the watch is closed.
	Wait() (Death, error)
	Close()
}

// IsRunning reports that this very process is there and is no zombie. One that
// cannot be read counts as running, so that nobody is reported gone on a guess.
func IsRunning(kernel ProcessReader, id Identity) bool {
	p, presence := kernel.Lookup(id.PID)
	return presence == Hidden || presence == Present && p.Identity == id && !p.Zombie
}

// Running is IsRunning for the real kernel.
func Running(id Identity) bool { return IsRunning(Native, id) }

// Native is the kernel that we run on. Its methods call the functions in the files for each OS.
var Native Kernel = native{}

type native struct{}

func (native) Now() time.Time                                  { return time.Now() }
func (native) Machine() Machine                                { return ThisMachine() }
func (native) Self() int                                       { return os.Getpid() }
func (native) Processes() ([]Process, error)                   { return listProcesses() }
func (native) Lookup(pid int) (Process, Presence)              { return Lookup(pid) }
func (native) LastPID() int                                    { return LastPID() }
func (native) CPUClock(pid int) time.Duration                  { return cpuClock(pid) }
func (native) Environment(id Identity) map[string]string       { return WholeEnvironment(id) }
func (native) Details(pid int) Details                         { return ReadDetails(pid) }
func (native) Cwd(pid int) string                              { return Cwd(pid) }
func (native) UID(pid int) (int, bool)                         { return UID(pid) }
func (native) Namespace(pid int) uint64                        { return Namespace(pid) }
func (native) BootClock(pid int) BootClock                     { return BootClockOf(pid) }
func (native) RootFolder(pid int) string                       { return RootFolder(pid) }
func (native) EntryTime(pid int) time.Time                     { return EntryTime(pid) }
func (native) Service(pid int) string                          { return Service(pid) }
func (native) Orphaned(pid int) string                         { return Orphaned(pid) }
func (native) BytesWritten(pid int) uint64                     { return bytesWritten(pid) }
func (native) Measure(p *Process)                              { Measure(p) }
func (native) Ports(pids []int) map[int][]int                  { return Ports(pids) }
func (native) Channels(pids []int) (map[int][]Channel, error)  { return Channels(pids) }
func (native) PortInUse(port int) bool                         { return portInUse(port) }
func (native) HasOpen(pid int, file File) bool                 { return HasOpen(pid, file) }
func (native) NewLockTable() LockTable                         { return &Locks{} }
func (native) Mounts() MountTable                              { return ReadMounts() }
func (native) WatchExit(id Identity) (ExitWatch, error)        { return WatchExit(id) }
func (native) Signal(id Identity, signal syscall.Signal) error { return Signal(id, signal) }

func (native) Program(pid int, want Want) (Program, bool) {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	return readProgram(pid, want, buf)
}

func (native) InnerPIDs(pid int) []int {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	return innerPIDs(pid, buf)
}
