package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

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

// writeHalf does what the kernel does with a write that a fatal signal cuts short. agentwall writes only at a file's end.
func (c *heldCall) writeHalf() error {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", c.thread))
	if err != nil {
		return err
	}
	defer memory.Close()
	half := make([]byte, c.args[2]/2)
	if _, err := memory.ReadAt(half, int64(c.args[1])); err != nil {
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
}

// killAtStep runs agentwall, and sends it SIGKILL at its Nth step, counted from 1. With 0 it runs to its end.
// The steps of the programs that it starts do not count, and those live on.
func killAtStep(cmd *exec.Cmd, n int) (traced, error) {
	listener, err := startHeld(cmd)
	if err != nil {
		return traced{}, err
	}
	var mu sync.Mutex
	var run traced
	go serveCalls(listener, func(call *heldCall) bool {
		if !proctest.Exists(fmt.Sprintf("/proc/%d/task/%d", cmd.Process.Pid, call.thread)) {
			return true
		}
		mu.Lock()
		defer mu.Unlock()
		for _, next := range call.steps() {
			if run.killed {
				break
			}
			if run.steps = append(run.steps, next); len(run.steps) == n {
				if next.halfway {
					err = call.writeHalf()
				}
				run.killed, err = true, errors.Join(err, cmd.Process.Kill())
			}
		}
		return !run.killed
	})
	_ = cmd.Wait() // the exit code says the rest
	mu.Lock()
	defer mu.Unlock()
	run.code = cmd.ProcessState.ExitCode()
	return run, err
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
