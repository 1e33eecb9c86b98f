package proc_test

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"agentwall/locks"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestAThreadIsNoProcess(t *testing.T) {
	tasks, err := os.ReadDir("/proc/self/task")
	proctest.Must(t, err)
	for _, task := range tasks {
		tid, _ := strconv.Atoi(task.Name())
		want := proc.Thread
		if tid == os.Getpid() {
			want = proc.Present
		}
		if _, got := proc.Lookup(tid); got != want {
			t.Errorf("task %d is %v, want %v", tid, got, want)
		}
	}
}

func TestTheHolderIsNotAReader(t *testing.T) {
	for name, take := range map[string]func(fd uintptr) error{
		"flock": func(fd uintptr) error { return unix.Flock(int(fd), unix.LOCK_EX) },
		"fcntl": func(fd uintptr) error { return unix.FcntlFlock(fd, unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}) },
		"OFD": func(fd uintptr) error {
			return unix.FcntlFlock(fd, unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := proctest.NewHome(t)
			file, _ := locks.Stat(h.Write("run/a.lock", ""))
			h.Start("sh", "-c", `exec 9<~/run/a.lock; echo $$ >~/reader; exec sleep 600`)
			reader := h.AwaitPID("reader")
			if got := new(proc.Locks).On(file, reader.PID, true); got != (proc.KernelLock{}) || !proc.HasOpen(reader.PID, file) || proc.HasOpen(h.Bystander.PID, file) {
				t.Errorf("with only a reader: %+v", got)
			}
			open, err := os.OpenFile(file.Path, os.O_RDWR, 0)
			proctest.Must(t, err)
			defer open.Close()
			proctest.Must(t, take(open.Fd()))
			if got := new(proc.Locks).On(file, reader.PID, true); !got.Held || got.Holder.PID != os.Getpid() {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestInheritedFlockInsideANamespace(t *testing.T) {
	if proctest.Need(t, "flock"); !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	file, _ := locks.Stat(h.Write("run/a.lock", ""))
	h.Start("sh", "-c", `exec 9<~/run/a.lock; flock 9; echo $$ >~/heir; exec sleep 600`)
	heir := h.AwaitPID("heir")
	if got := new(proc.Locks).On(file, 0, true); !got.Held || got.Holder != heir.Identity {
		t.Errorf("%+v", got)
	}
}

func TestOrphaned(t *testing.T) {
	// Each gives a process's output, and the end that its launcher keeps.
	open := func(path string) *os.File {
		file, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY, 0)
		proctest.Must(t, err)
		return file
	}
	h := proctest.NewHome(t)
	for want, ends := range map[string]func() (out, launcher *os.File){
		"pipe": func() (_, _ *os.File) {
			r, w, err := os.Pipe()
			proctest.Must(t, err)
			return w, r
		},
		"socket": func() (_, _ *os.File) {
			fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
			proctest.Must(t, err)
			return os.NewFile(uintptr(fds[0]), "a"), os.NewFile(uintptr(fds[1]), "b")
		},
		"pty": func() (_, _ *os.File) {
			master := open("/dev/ptmx")
			proctest.Must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
			n, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
			proctest.Must(t, err)
			return open(fmt.Sprint("/dev/pts/", n)), master
		},
		"file": func() (_, _ *os.File) {
			h.Write("log", "")
			defer func() { proctest.Must(t, os.Remove(h.Path("log"))) }()
			return open(h.Path("log")), open(h.Path("log"))
		},
		"null": func() (_, _ *os.File) { return open(os.DevNull), open(os.DevNull) },
	} {
		out, launcher := ends()
		cmd := h.Command("sleep", "600")
		cmd.Stdout = out
		c := h.Launch(cmd)
		proctest.Must(t, out.Close())
		if why := proc.Orphaned(c.PID); why != "" {
			t.Errorf("%s, with its launcher there: %s", want, why)
		}
		proctest.Must(t, launcher.Close())
		proctest.Eventually(t, want+" is judged rightly", func() bool { return (proc.Orphaned(c.PID) == "") == (want == "file" || want == "null") })
	}
}
