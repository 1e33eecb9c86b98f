package proc_test

import (
	"errors"
	"net"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestSignalHitsOnlyTheIdentity(t *testing.T) {
	h := proctest.NewHome(t)
	c := h.Start("sleep", "600")
	if err := proc.Signal(proc.Identity{PID: c.PID, Start: c.Start + 1}, syscall.SIGKILL); !errors.Is(err, proc.ErrGone) {
		t.Errorf("a forged identity gave %v", err)
	}
	proctest.Must(t, proc.Signal(c.Identity, syscall.SIGTERM))
	if exit := c.Wait(); exit.Signal != int(syscall.SIGTERM) {
		t.Error(exit)
	}
	if err := proc.Signal(c.Identity, syscall.SIGTERM); !errors.Is(err, proc.ErrGone) {
		t.Errorf("an ended process gave %v", err)
	}
}

func TestSignalRefusesNumbersThatMeanMany(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	for _, pid := range []int{0, -1, -h.Bystander.PID, 1<<32 - 1, 1 << 32, 1<<32 + h.Bystander.PID} {
		if err := proc.Signal(proc.Identity{PID: pid, Start: h.Bystander.Start}, syscall.SIGKILL); !errors.Is(err, proc.ErrBadPID) {
			t.Errorf("pid %d gave %v", pid, err)
		}
	}
	for _, pid := range []int{1, os.Getpid()} {
		if p, _ := proc.Lookup(pid); proc.Signal(p.Identity, syscall.SIGKILL) == nil {
			t.Errorf("pid %d was signalled", pid)
		}
	}
}

func TestTickFollowsBirthsAndDeaths(t *testing.T) {
	h := proctest.NewHome(t)
	table := proc.NewTable(proc.Native, proc.Want{Env: map[string]bool{"HOME": true}})
	proctest.Must(t, table.Scan(false))
	before := time.Now()
	c := h.Start("sleep", "600")
	proctest.Eventually(t, "the table has the child", func() bool {
		proctest.Must(t, table.Tick(nil))
		e := table.Find(c.Identity)
		return e != nil && e.Program.Env["HOME"] == h.Dir
	})
	e := table.Find(c.Identity)
	if len(e.Program.Env) != 1 || e.Started.Before(before.Add(-time.Second)) || e.Started.After(time.Now()) || table.Parent(e) != table.Get(os.Getpid()) {
		t.Errorf("%+v", e)
	}
	c.Kill()
	if proctest.Must(t, table.Tick(map[int]bool{c.PID: true})); table.Get(c.PID) != nil {
		t.Error("the dead child is still listed")
	}
}

func TestZombieAndExitOfANonChild(t *testing.T) {
	proctest.NeedLinux(t)
	h := proctest.NewHome(t)
	parent := h.Start("sh", "-c", `sleep 600 & echo $! >~/child; exec sleep 600`)
	c := h.AwaitPID("child")
	proctest.Eventually(t, "the parent can collect nobody", func() bool { p, _ := proc.Lookup(parent.PID); return p.Comm == "sleep" })
	watch, err := proc.WatchExit(c.Identity)
	proctest.Must(t, err)
	defer watch.Close()
	c.Signal(syscall.SIGKILL)
	if death, err := watch.Wait(); err != nil || death.Exit == nil || death.Exit.Signal != 9 {
		t.Errorf("%+v, %v", death, err)
	}
	if p, presence := proc.Lookup(c.PID); presence != proc.Present || !p.Zombie || c.Running() {
		t.Errorf("%+v, %v", p, presence)
	}
	if _, err := proc.WatchExit(c.Identity); !errors.Is(err, proc.ErrGone) {
		t.Errorf("watching a zombie gave %v", err)
	}
}

func TestPortsAreListenersOnly(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	proctest.Must(t, err)
	defer func() { _ = listener.Close() }()
	client, err := net.Dial("tcp", listener.Addr().String())
	proctest.Must(t, err)
	defer func() { _ = client.Close() }()
	if got := proc.Ports([]int{os.Getpid()})[os.Getpid()]; !slices.Equal(got, []int{listener.Addr().(*net.TCPAddr).Port}) {
		t.Errorf("got %v for %v", got, listener.Addr())
	}
}
