package proc

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

func fromKinfo(k *unix.KinfoProc) Process {
	p := kinfo{
		pid: k.Proc.P_pid, ppid: k.Eproc.Ppid, flag: k.Proc.P_flag, tty: k.Eproc.Tdev, state: k.Proc.P_stat,
		sec: k.Proc.P_starttime.Sec, usec: k.Proc.P_starttime.Usec, comm: k.Proc.P_comm[:],
	}.process()
	if session, err := unix.Getsid(p.PID); err == nil {
		p.Session = session
	}
	return p
}

// Lookup reads what a pid stands for now.
func Lookup(pid int) (Process, Presence) {
	if CheckPID(int64(pid)) != nil {
		return Process{}, Absent
	}
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, probe(pid)
	}
	return fromKinfo(k), Present
}

func listProcesses() ([]Process, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	processes := make([]Process, 0, len(all))
	for i := range all {
		if all[i].Proc.P_pid > 0 {
			processes = append(processes, fromKinfo(&all[i]))
		}
	}
	return processes, err
}

func everyPID() (pids []int) {
	processes, _ := listProcesses()
	for _, p := range processes {
		pids = append(pids, p.PID)
	}
	return pids
}

// readProgram is never torn: one sysctl gives it all.
func readProgram(pid int, want Want, buf *buffer) (p Program, torn bool) {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	exe, argv, env := parseProcArgs(block)
	if resolved, err := filepath.EvalSymlinks(exe); err == nil && filepath.IsAbs(exe) {
		exe = resolved
	}
	p = Program{Exe: exe, Env: buf.env(env, want.Env)}
	if want.argvOf(p) {
		p.Argv = argv
		p.Script = resolveScript(pid, p)
	}
	return p, false
}

func cpuClock(int) time.Duration { return 0 }

// Measure fills in memory and CPU time, which cost a call each on macOS.
func Measure(p *Process) {
	handle := process.Process{Pid: int32(p.PID)}
	if memory, err := handle.MemoryInfo(); err == nil {
		p.RSS = memory.RSS
	}
	if times, err := handle.Times(); err == nil {
		p.CPUTime = time.Duration((times.User + times.System) * float64(time.Second))
	}
}

// LastPID is always 0. It is not needed, since one sysctl lists every process at once.
func LastPID() int { return 0 }

// ThisMachine describes where we run.
var ThisMachine = sync.OnceValue(func() Machine {
	m := Machine{OS: "darwin"}
	m.Host, _ = os.Hostname()
	m.Boot, _ = unix.Sysctl("kern.bootsessionuuid")
	if boot, err := unix.SysctlTimeval("kern.boottime"); err == nil {
		m.BootTime = time.Unix(boot.Unix())
	}
	return m
})

// Namespace is 0: macOS has no pid namespaces.
func Namespace(int) uint64 { return 0 }

// Cwd is a process's folder, or "" if it cannot be read.
func Cwd(pid int) string {
	dir, _ := (&process.Process{Pid: int32(pid)}).Cwd()
	return dir
}

// UID is a process's real user.
func UID(pid int) (uid int, ok bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0, false
	}
	return int(k.Eproc.Pcred.P_ruid), true
}

// EntryTime is unknown on macOS, whose start times do not move with the clock.
func EntryTime(int) time.Time { return time.Time{} }

// HasOpen reports that a process has a file open.
func HasOpen(pid int, file File) bool {
	open, _ := procInfo.Uses(pid, file.Dev, file.Inode)
	return open
}

// bytesWritten is not read on macOS.
func bytesWritten(int) uint64 { return 0 }
