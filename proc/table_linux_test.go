package proc_test

import (
	"syscall"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

// An exit takes a process's memory away between two reads of it. With its HOME lost, an owner would seem another home's.
func TestAProcessKeepsItsProgramWhileItExits(t *testing.T) {
	h := proctest.NewHome(t)
	table := proc.NewTable(proc.Native, proc.Want{Env: map[string]bool{"HOME": true}, Argv: func(string) bool { return true }})
	proctest.Must(t, table.Scan(false))
	for range 200 {
		c := h.Start("sleep", "600")
		go c.Signal(syscall.SIGKILL)
		for e, _ := table.Lookup(c.PID); e != nil && !e.Zombie; e, _ = table.Reread(c.PID) {
			if p := e.Program; p.Exe != "" && (p.Env["HOME"] != h.Dir || len(p.Argv) != 2) {
				t.Fatalf("half a program was read: %+v", p)
			}
		}
	}
}

func TestAZombieIsNobodysParent(t *testing.T) {
	h := proctest.NewHome(t)
	top := h.Start("sh", "-c", `sh -c 'sleep 600 & echo $! >~/child; wait' & echo $! >~/parent; exec sleep 600`)
	parent, child := h.AwaitPID("parent"), h.AwaitPID("child")
	proctest.Eventually(t, "the top can collect nobody", func() bool { p, _ := proc.Lookup(top.PID); return p.Comm == "sleep" })
	table := proc.NewTable(proc.Native, proc.Want{})
	proctest.Must(t, table.Scan(false))
	parent.Kill()
	if e, _ := table.Lookup(parent.PID); e == nil || !e.Zombie {
		t.Fatalf("the parent is no zombie: %+v", e)
	}
	if line := table.Ancestors(table.Find(child.Identity)); len(line) > 0 {
		t.Errorf("a child that was read before its parent died is still under pid %d", line[0].PID)
	}
}

func TestTheProbeForExitStatusAgreesWithAWatch(t *testing.T) {
	c := proctest.NewHome(t).Start("sleep", "600")
	watch, err := proc.WatchExit(c.Identity)
	proctest.Must(t, err)
	defer watch.Close()
	c.Kill()
	if death, err := watch.Wait(); err != nil || (death.Exit != nil) != proc.KeepsExitStatus() {
		t.Errorf("a collected process gave %+v, %v, and the probe says %v", death, err, proc.KeepsExitStatus())
	}
}
