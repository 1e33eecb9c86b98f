package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

// step is a place at which a process can be killed: before a system call that changes something, or halfway through a write.
type step struct {
	name    string
	halfway bool
}

// steps lists those of one call.
func (c *heldCall) steps() []step {
	switch c.number {
	case unix.SYS_OPENAT:
		return []step{{name: "create"}}
	case unix.SYS_CLONE:
		return []step{{name: "start a program"}}
	case unix.SYS_WRITE:
		target, _ := os.Readlink(c.descriptor())
		// Go wakes its own threads through an eventfd.
		if target == os.DevNull || strings.HasPrefix(target, "anon_inode:") {
			return nil
		}
		if info, err := os.Stat(c.descriptor()); err == nil && info.Mode().IsRegular() {
			return []step{{name: "write to " + target}, {name: "half a write to " + target, halfway: true}}
		}
	}
	return []step{{name: changingCalls[c.number]}}
}

func (s step) String() string { return s.name }

func (c *heldCall) descriptor() string { return fmt.Sprintf("/proc/%d/fd/%d", c.thread, c.args[0]) }

// read copies from the caller's memory. It gives less than was asked for where that memory ends.
func (c *heldCall) read(address, size uint64) ([]byte, error) {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", c.thread))
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	content := make([]byte, size)
	n, err := memory.ReadAt(content, int64(address))
	return content[:n], err
}

// socketFolder is the folder that this call makes for a starter's socket, or "".
func (c *heldCall) socketFolder() string {
	if c.number != unix.SYS_MKDIRAT {
		return ""
	}
	content, _ := c.read(c.args[1], unix.NAME_MAX)
	if path := unix.ByteSliceToString(content); strings.HasPrefix(path, "/tmp/agentwall-") {
		return path
	}
	return ""
}

// writeHalf does what the kernel does with a write that a fatal signal cuts short. agentwall writes only at a file's end.
func (c *heldCall) writeHalf() error {
	half, err := c.read(c.args[1], c.args[2]/2)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(c.descriptor(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(half)
	return errors.Join(err, file.Close())
}

// traced is how a traced command went. Its steps end with the one at which it was killed, if it was.
type traced struct {
	steps  []step
	killed bool
	code   int
	// socketFolders are those that it made. They lie outside the home, and a kill leaves them there.
	socketFolders []string
}

func (run traced) removeSockets() {
	for _, dir := range run.socketFolders {
		_, _ = os.Remove(dir+"/s"), os.Remove(dir)
	}
}

// tracer runs agentwall, and sends it SIGKILL at its Nth step, counted from 1. With 0 it runs to its end.
// The steps of other processes do not count, and those live on.
type tracer struct {
	cmd *exec.Cmd
	// victim is the first argument of a descendant that is traced in the command's place, if any.
	victim string
	killAt int
	ended  chan struct{}

	mu  sync.Mutex
	run traced
	err error
}

func killAtStep(cmd *exec.Cmd, n int) (traced, error) {
	t, err := startTracer(cmd, "", n)
	if err != nil {
		return traced{}, err
	}
	return t.wait()
}

func startTracer(cmd *exec.Cmd, victim string, killAt int) (*tracer, error) {
	listener, err := startHeld(cmd)
	if err != nil {
		return nil, err
	}
	t := &tracer{cmd: cmd, victim: victim, killAt: killAt, ended: make(chan struct{})}
	go serveCalls(listener, t.mayGoOn)
	go func() {
		_ = cmd.Wait() // the exit code says the rest
		close(t.ended)
	}()
	return t, nil
}

// traces reports that a thread is the traced process's.
func (t *tracer) traces(thread int) bool {
	if t.victim == "" {
		return proctest.Exists(fmt.Sprintf("/proc/%d/task/%d", t.cmd.Process.Pid, thread))
	}
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", thread))
	_, arguments, _ := strings.Cut(string(commandLine), "\x00")
	return strings.HasPrefix(arguments, t.victim+"\x00")
}

func (t *tracer) mayGoOn(call *heldCall) bool {
	if !t.traces(int(call.thread)) {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, next := range call.steps() {
		if t.run.killed {
			break
		}
		if t.run.steps = append(t.run.steps, next); len(t.run.steps) == t.killAt {
			t.kill(call, next)
		}
	}
	if dir := call.socketFolder(); dir != "" && !t.run.killed {
		t.run.socketFolders = append(t.run.socketFolders, dir)
	}
	return !t.run.killed
}

func (t *tracer) kill(call *heldCall, at step) {
	// The victim is known by its identity before anything is done to it. It may just be exiting, from another thread.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", call.thread))
	_, group, _ := strings.Cut(string(status), "\nTgid:")
	var pid int
	_, _ = fmt.Sscan(group, &pid)
	victim, presence := proc.Lookup(pid)
	if presence != proc.Present || !t.traces(pid) {
		return
	}
	var err error
	if at.halfway {
		err = call.writeHalf()
	}
	if proc.Signal(victim.Identity, syscall.SIGKILL) == nil {
		t.run.killed, t.err = true, err
	}
}

// await waits for a condition, or for the command's end.
func (t *tracer) await(test *testing.T, what string, holds func() bool) {
	test.Helper()
	proctest.Eventually(test, what, func() bool {
		select {
		case <-t.ended:
			return true
		default:
			return holds()
		}
	})
}

// signal does nothing to a command that has ended.
func (t *tracer) signal(signal os.Signal) { _ = t.cmd.Process.Signal(signal) }

// wait waits for the command's end, and gives a signal's as a shell would.
func (t *tracer) wait() (traced, error) {
	<-t.ended
	t.mu.Lock()
	defer t.mu.Unlock()
	// A descendant that is traced may run on, and is left to finish.
	t.killAt, t.run.code = 0, t.cmd.ProcessState.ExitCode()
	if status := t.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		t.run.code = 128 + int(status.Signal())
	}
	return t.run, t.err
}

// startHeld starts the test binary so that its calls are held, and returns their listener.
func startHeld(cmd *exec.Cmd) (listener int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), "the test's socket")
	cmd.Env, cmd.ExtraFiles = append(cmd.Env, holdCallsVariable+"=1"), []*os.File{theirs}
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return 0, err
	}
	if listener, err = receiveListener(pair[0]); err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait()
	}
	return listener, err
}

// needTracing skips a test where the system lets no process see its child's system calls.
func needTracing(t *testing.T) {
	t.Helper()
	if _, err := killAtStep(newHome(t).command("--version"), 0); err != nil {
		proctest.Unavailable(t, fmt.Sprint("a child's system calls cannot be traced here: ", err))
	}
}

func TestTrustTheTracerKillsAtTheStepThatItNames(t *testing.T) {
	t.Parallel()
	needTracing(t)
	// wrote gives the history and the ledger as a pin leaves them that is killed at a step.
	wrote := func(n int) (run traced, history, ledger string) {
		h := newHome(t)
		id, _ := h.dead("billing", 0)
		run, err := killAtStep(h.command("pin", id), n)
		proctest.Must(t, err)
		return run, h.Read(stateDir + "history.jsonl"), h.Read(stateDir + "sessions.json")
	}
	whole, history, ledger := wrote(0)
	if whole.killed || whole.code != 0 || !strings.HasSuffix(history, "}\n") || ledger == "" {
		t.Fatalf("left alone, the run went %+v", whole)
	}
	write := 1 + slices.IndexFunc(whole.steps, func(s step) bool { return strings.HasSuffix(s.name, "history.jsonl") })
	if run, history, _ := wrote(write); !run.killed || history != "" {
		t.Errorf("killed before its write, it wrote %q", history)
	}
	if run, history, _ := wrote(write + 1); !run.killed || !strings.HasPrefix(history, "{") || strings.HasSuffix(history, "\n") {
		t.Errorf("killed halfway through its write, it wrote %q after %v", history, run.steps)
	}
}
