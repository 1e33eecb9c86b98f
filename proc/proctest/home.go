package proctest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"agentwall/proc"
)

const bystanderText = "not a lock, and nobody's to remove\n"

// Home is a temporary home folder. When the test ends, its bystander process
// and files must be as they were, and every process started in it is ended.
type Home struct {
	Dir string
	// Bystander has this HOME and belongs to no session.
	Bystander *Child

	t testing.TB
}

// NewHome makes a home with a project folder, ~/proj, and a folder for pid files, ~/run.
func NewHome(t testing.TB) *Home {
	t.Helper()
	// A short path, because sockets will lie under it.
	dir, err := os.MkdirTemp("/tmp", "aw")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	h := &Home{Dir: dir, t: t}
	t.Cleanup(h.sweep)
	files := []string{h.Write("run/bystander.txt", bystanderText), h.Write(".claude/sessions/bystander.txt", bystanderText), h.Write("proj/bystander.txt", bystanderText)}
	h.Bystander = h.Start("sleep", "3600")
	t.Cleanup(func() {
		if p, _ := proc.Lookup(h.Bystander.PID); !h.Bystander.Running() || p.Stopped {
			t.Error("the bystander process was signalled")
		}
		for _, path := range files {
			if content, _ := os.ReadFile(path); string(content) != bystanderText {
				t.Errorf("the bystander file %s was touched", path)
			}
		}
	})
	return h
}

// Processes lists those that have this HOME, which only the test can have started.
func (h *Home) Processes() []proc.Identity {
	table := proc.NewTable(proc.Native, proc.Want{Env: map[string]bool{"HOME": true}})
	_ = table.Scan(true) // an empty table ends nothing
	var ids []proc.Identity
	for _, e := range table.Entries() {
		if !e.Zombie && e.Program.Env["HOME"] == h.Dir && e.PID != os.Getpid() {
			ids = append(ids, e.Identity)
		}
	}
	return ids
}

func (h *Home) sweep() {
	Within(patience, func() bool {
		left := h.Processes()
		for _, id := range left {
			_ = proc.Signal(id, syscall.SIGKILL)
		}
		return len(left) == 0 && os.RemoveAll(h.Dir) == nil
	})
}

// Path is a path inside the home.
func (h *Home) Path(parts ...string) string {
	return filepath.Join(append([]string{h.Dir}, parts...)...)
}

// Write writes a file inside the home, with any folders that it needs, and returns its path.
func (h *Home) Write(name, content string) string {
	h.t.Helper()
	path := h.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// Read is the text of a file in the home, or "" if it is not there.
func (h *Home) Read(name string) string {
	content, _ := os.ReadFile(h.Path(name))
	return string(content)
}

// Age sets a file's mtime this far into the past, and returns its path.
func (h *Home) Age(path string, age time.Duration) string {
	h.t.Helper()
	if err := os.Chtimes(path, time.Now().Add(-age), time.Now().Add(-age)); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// Env is the whole environment of a process in this home.
func (h *Home) Env(extra ...string) []string {
	return slices.Concat([]string{
		"HOME=" + h.Dir, "PATH=" + os.Getenv("PATH"), "TMUX_TMPDIR=" + h.Dir, "TMPDIR=" + h.Dir, "SHELL=/bin/sh", "TERM=xterm-256color", "LANG=C.UTF-8",
		"GORACE=atexit_sleep_ms=0", proc.PrivateTo + "=" + h.Dir,
	}, extra)
}

// Command prepares a process in this home, in ~/proj and in a kernel session of its own.
func (h *Home) Command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = h.Env(), h.Path("proj"), &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Start starts a process in this home.
func (h *Home) Start(argv ...string) *Child {
	h.t.Helper()
	return h.Launch(h.Command(argv...))
}

// Launch starts a prepared command, and collects it when it ends.
func (h *Home) Launch(cmd *exec.Cmd) *Child {
	h.t.Helper()
	if err := cmd.Start(); err != nil {
		h.t.Fatal(err)
	}
	c := h.Adopt(cmd.Process.Pid)
	// Start returns a moment before the kernel shows the new program's environment, by which its home is known.
	Within(time.Second, func() bool {
		env, err := os.ReadFile("/proc/" + c.Number() + "/environ")
		return err != nil || len(env) > 0 || !c.Running()
	})
	c.cmd, c.done = cmd, make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(c.done)
	}()
	return c
}

// Adopt takes a handle on a descendant of the test, and ends it when the test does.
func (h *Home) Adopt(pid int) *Child {
	p, _ := proc.Lookup(pid)
	c := &Child{Identity: p.Identity, t: h.t}
	h.t.Cleanup(func() { _ = proc.Signal(c.Identity, syscall.SIGKILL) })
	return c
}

// AwaitPID waits until a script has written a pid to a file in the home, and adopts that process.
func (h *Home) AwaitPID(name string) *Child {
	h.t.Helper()
	pid := 0
	Eventually(h.t, name+" holds a pid", func() bool {
		content, _ := os.ReadFile(h.Path(name))
		pid, _ = proc.ParsePID(string(content))
		return pid != 0
	})
	return h.Adopt(pid)
}

// Child is a process that a test started, directly or not.
type Child struct {
	proc.Identity
	t    testing.TB
	cmd  *exec.Cmd
	done chan struct{}
}

// Number is the pid as text.
func (c *Child) Number() string { return strconv.Itoa(c.PID) }

// Running reports that this very process still runs.
func (c *Child) Running() bool { return proc.Running(c.Identity) }

// Signal signals it, if it still runs.
func (c *Child) Signal(signal syscall.Signal) { _ = proc.Signal(c.Identity, signal) }

// Kill ends it with SIGKILL, and waits until it has gone.
func (c *Child) Kill() {
	c.t.Helper()
	c.Signal(syscall.SIGKILL)
	c.Wait()
}

// Wait waits until it has ended. The exit is known only for a direct child.
func (c *Child) Wait() proc.Exit {
	c.t.Helper()
	Eventually(c.t, "pid "+c.Number()+" has ended", func() bool { return !c.Running() })
	if c.cmd == nil {
		return proc.Exit{}
	}
	<-c.done
	return proc.ExitFromWait(int(c.cmd.ProcessState.Sys().(syscall.WaitStatus)))
}

// DeadPID is a number that no process can have: Linux stops at 2^22, and macOS far lower.
func DeadPID(n int) int { return 1<<22 + 1 + n }

// UUID makes a session id that no other test has.
func UUID() string {
	b := make([]byte, 16)
	_, _ = rand.Read(b)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// SmallDisk mounts a file system of 128 KiB on a folder of the home. It is for tests that run InNamespace.
func (h *Home) SmallDisk(name string) string {
	h.t.Helper()
	dir := h.Path(name)
	_ = os.MkdirAll(dir, 0o700)
	if out, err := h.Command("mount", "-t", "tmpfs", "-o", "size=128k", "none", dir).CombinedOutput(); err != nil {
		h.t.Fatalf("%v: %s", err, out)
	}
	h.t.Cleanup(func() { _ = syscall.Unmount(dir, 0) })
	return dir
}
