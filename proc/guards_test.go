package proc_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestSignalNeverTakesItsOwnProcess(t *testing.T) {
	if self, _ := proc.Lookup(os.Getpid()); proc.Signal(self.Identity, syscall.SIGCONT) == nil {
		t.Error("it signalled itself")
	}
}

func TestSignalTakesAZombieForGone(t *testing.T) {
	cmd := proctest.NewHome(t).Command("true")
	proctest.Must(t, cmd.Start())
	defer func() { _ = cmd.Wait() }()
	proctest.Eventually(t, "it is a zombie", func() bool { p, _ := proc.Lookup(cmd.Process.Pid); return p.Zombie })
	p, _ := proc.Lookup(cmd.Process.Pid)
	if err := proc.Signal(p.Identity, syscall.SIGTERM); !errors.Is(err, proc.ErrGone) {
		t.Errorf("got %v", err)
	}
}

func TestSignalTakesOnlyAProcessThatIsPresent(t *testing.T) {
	child := proctest.NewHome(t).Start("sleep", "600")
	for _, presence := range []proc.Presence{proc.Absent, proc.Thread} {
		look := func(int) (proc.Process, proc.Presence) { return proc.Process{Identity: child.Identity}, presence }
		if err := proc.Verified(child.Identity, syscall.SIGCONT, look); !errors.Is(err, proc.ErrGone) {
			t.Errorf("presence %v: got %v", presence, err)
		}
	}
}

func TestSignalSaysThatAHiddenProcessIsNotGone(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	entry := "/proc/" + h.Bystander.Number()
	if out, err := h.Command("mount", "-t", "tmpfs", "none", entry).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	defer func() { _ = syscall.Unmount(entry, 0) }()
	if err := proc.Signal(h.Bystander.Identity, syscall.SIGKILL); err == nil || errors.Is(err, proc.ErrGone) {
		t.Errorf("got %v", err)
	}
}
