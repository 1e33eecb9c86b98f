package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// maxKernelFile bounds a command line or an environment.
const maxKernelFile = 4 << 20

var (
	errForeignProc = errors.New("/proc belongs to another pid namespace, so no process can be identified")
	errUnsettled   = errors.New("the process kept changing while it was read")
)

// procDir is /proc, opened once and checked to number processes as we do.
var procDir = sync.OnceValues(func() (int, error) {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return -1, errForeignProc
	}
	return unix.Open("/proc", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
})

func pidPath(pid int, file string) string { return strconv.Itoa(pid) + "/" + file }

// read returns a file under /proc that the kernel hands over whole. The bytes last until the next read.
func (b *buffer) read(path string) ([]byte, error) {
	dir, err := procDir()
	if err != nil {
		return nil, err
	}
	fd, err := unix.Openat(dir, path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	for size := 0; ; {
		n, err := unix.Read(fd, b.bytes[size:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if size += n; size < len(b.bytes) || size >= maxKernelFile {
			return b.bytes[:size], nil
		}
		b.bytes = append(b.bytes, make([]byte, len(b.bytes))...)
	}
}

func (b *buffer) link(path string) string {
	dir, _ := procDir()
	n, err := unix.Readlinkat(dir, path, b.bytes)
	if err != nil {
		return ""
	}
	return string(b.bytes[:n])
}

// stat waits out an exec by another thread than the first. The two then swap their numbers, and a read that overlaps
// with that finds what seems a thread, or nothing (de_thread in fs/exec.c).
func (b *buffer) stat(pid int, boot time.Time) (stat, error) {
	for pause := time.Duration(0); pause < time.Second; pause = 2*pause + 50*time.Microsecond {
		time.Sleep(pause)
		s, err := b.statOnce(pid, boot)
		if midExec := errors.Is(err, unix.ESRCH) || s.thread && !b.hasOtherLeader(pid); !midExec {
			return s, err
		}
	}
	return stat{}, errUnsettled
}

// hasOtherLeader reports that a number is that of a thread in some other process.
func (b *buffer) hasOtherLeader(pid int) bool {
	status, _ := b.read(pidPath(pid, "status"))
	leader := StatusNumbers(string(status), "Tgid")
	return len(leader) == 1 && leader[0] != 0 && leader[0] != pid
}

func (b *buffer) statOnce(pid int, boot time.Time) (stat, error) {
	line, err := b.read(pidPath(pid, "stat"))
	if err != nil {
		return stat{}, err
	}
	return parseStat(line, boot)
}

func readStat(pid int) (stat, error) {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	return buf.stat(pid, bootTime())
}

// lastBootTime is what bootTime gave last, in nanoseconds.
var lastBootTime atomic.Int64

// bootTime is exact to a tick, where /proc/stat gives whole seconds. It moves only when the clock is set, so that two
// readings of an unchanged process are equal.
func bootTime() time.Time {
	var up unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &up) // cannot fail for this clock
	boot := time.Now().UnixNano() - up.Nano()
	if time.Duration(boot-lastBootTime.Load()).Abs() >= tick {
		lastBootTime.Store(boot)
	}
	return time.Unix(0, lastBootTime.Load())
}

// Lookup reads what a pid stands for now.
func Lookup(pid int) (Process, Presence) {
	if probe(pid) == Absent {
		return Process{}, Absent
	}
	s, err := readStat(pid)
	switch {
	case err != nil:
		return Process{}, probe(pid)
	case s.thread:
		return Process{}, Thread
	}
	return s.Process, Present
}

// PIDs lists the numbers of all processes, and reads nothing of them.
func PIDs() ([]int, error) { return numbersIn("/proc") }

// numbersIn lists the entries of a folder whose names are numbers.
func numbersIn(path string) ([]int, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	numbers := make([]int, 0, len(names))
	for _, name := range names {
		if name[0] >= '0' && name[0] <= '9' {
			numbers = append(numbers, int(decimal([]byte(name))))
		}
	}
	return numbers, err
}

func listProcesses() ([]Process, error) {
	if _, err := procDir(); err != nil {
		return nil, err
	}
	pids, err := PIDs()
	if err != nil {
		return nil, err
	}
	all, boot := make([]Process, len(pids)), bootTime()
	inParallel(len(pids), func(i int, buf *buffer) {
		if s, err := buf.stat(pids[i], boot); err == nil {
			all[i] = s.Process
		}
	})
	read := all[:0]
	for _, p := range all {
		if p.PID != 0 {
			read = append(read, p)
		}
	}
	return read, nil
}

// readProgram reports a read as torn if an exit or an exec took the process's memory away in the middle of it.
func readProgram(pid int, want Want, buf *buffer) (p Program, torn bool) {
	if p.Exe = buf.link(pidPath(pid, "exe")); p.Exe == "" {
		return p, false
	}
	block, _ := buf.read(pidPath(pid, "environ"))
	if len(block) == 0 {
		// An environment can be empty. A command line cannot.
		if line, _ := buf.read(pidPath(pid, "cmdline")); len(line) == 0 {
			return p, true
		}
		block, _ = buf.read(pidPath(pid, "environ"))
	}
	if p.Env = buf.env(block, want.Env); !want.argvOf(p) {
		return p, false
	}
	block, _ = buf.read(pidPath(pid, "cmdline"))
	p.Argv = parseArgv(block)
	p.Script = resolveScript(pid, p)
	return p, len(block) == 0 || p.Script == "" && p.ScriptIndex() > 0 && buf.link(pidPath(pid, "exe")) == ""
}

// Measure fills in memory and CPU time. Linux has read them with the rest.
func Measure(*Process) {}

// cpuClock reads the clock that clock_getcpuclockid(3) would name, which costs a tenth of a read of stat.
func cpuClock(pid int) time.Duration {
	// A clock's number has room for 28 bits of a pid, and Linux hands out at most 22.
	const schedulerClock, mostPIDs = 2, 1 << 22
	var used unix.Timespec
	if pid <= 0 || pid > mostPIDs || unix.ClockGettime(^int32(pid)<<3|schedulerClock, &used) != nil {
		return 0
	}
	return time.Duration(used.Nano())
}

// LastPID is the number that the kernel handed out last in our pid namespace, or 0 if that cannot be known.
func LastPID() int {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	if line, err := buf.read("sys/kernel/ns_last_pid"); err == nil {
		return int(decimal(bytes.TrimSpace(line)))
	}
	// Not every kernel has that file. This one will do, unless lxcfs has covered it with the host's.
	var fs unix.Statfs_t
	if unix.Statfs("/proc/loadavg", &fs) != nil || fs.Type != unix.PROC_SUPER_MAGIC {
		return 0
	}
	line, _ := buf.read("loadavg")
	return int(decimal(bytes.TrimSpace(line[bytes.LastIndexByte(line, ' ')+1:])))
}
