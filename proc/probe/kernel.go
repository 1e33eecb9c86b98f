package probe

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentwall/proc"
)

func (p Prober) checkIdentity(c *child, seen proc.Process) Result {
	const name, lost = "identity", ", so no owner can be told from a process that reuses its number"
	all, _ := p.Kernel.Processes()
	switch program, _ := p.Kernel.Program(seen.PID, proc.Want{}); {
	case seen.PID != c.cmd.Process.Pid || seen.PPID != p.Kernel.Self():
		return broken(name, "the process table does not show our own child as it is"+lost)
	case seen.Start == 0 || !proc.IsRunning(p.Kernel, seen.Identity):
		return broken(name, "a process has no steady start time"+lost)
	case !slices.ContainsFunc(all, func(other proc.Process) bool { return other.Identity == seen.Identity }):
		return broken(name, "a new process is not in the list of processes, so agents and their children are missed")
	case program.Exe == "":
		return broken(name, "what a process runs cannot be read, so agents are not recognised")
	}
	return works(name, "a child was found, with its parent, start time and program")
}

func (p Prober) checkCounter(before int) Result {
	switch now := p.Kernel.LastPID(); {
	case now != before:
		return works("pids", "the kernel's pid counter shows new processes")
	case now != 0:
		return lacks("pids", "the kernel's pid counter stands still, so a new agent shows late, and a stop can miss a new child")
	case p.Kernel.Machine().OS == "darwin":
		return works("pids", "macOS has no pid counter, so new processes are found by listing them all")
	}
	return lacks("pids", "the kernel's pid counter is hidden, as under lxcfs, so each refresh lists every process, "+
		"and a stop can miss a child that forks and exits without pause")
}

func (p Prober) checkLock(c *child, id proc.Identity, file proc.File, fileErr error) Result {
	const name = "locks"
	if fileErr != nil {
		return untried(name, fileErr)
	}
	if !c.locked {
		return untried(name, errors.New("the temporary folder takes no lock"))
	}
	switch lock := p.Kernel.NewLockTable().On(file, 0, true); {
	case lock.Held && lock.Holder == id:
		return works(name, "a child's lock was seen, with its holder")
	case lock.Held:
		return lacks(name, "a lock is seen but not its holder, so a session that is known by its lock, as Codex's is, has no owner")
	case lock.Blind != "":
		return lacks(name, lock.Blind+", so a claim that rests on a kernel lock alone is inconclusive")
	}
	return broken(name, "a held lock looks free, so a live claim can look stale: do not reap here")
}

func (p Prober) checkPort(c *child, id proc.Identity) Result {
	if c.port == 0 {
		return untried("ports", errors.New("nothing can listen on the loopback"))
	}
	if !slices.Contains(p.Kernel.Ports([]int{id.PID})[id.PID], c.port) {
		return lacks("ports", "a child's port was not seen, so no row shows its ports, and none is found by one")
	}
	return works("ports", "a child's port was seen")
}

func (p Prober) checkOrphan(ctx context.Context, c *child, id proc.Identity) Result {
	orphaned := func() bool { return p.Kernel.Orphaned(id.PID) != "" }
	if orphaned() {
		return lacks("orphans", "a child whose output is read counts as an orphan, so that flag cannot be trusted")
	}
	_ = c.output.Close()
	if !p.eventually(ctx, orphaned) {
		return lacks("orphans", "a child whose reader had gone was not noticed, so an agent that outlives its launcher is not flagged")
	}
	return works("orphans", "a child was noticed when its reader had gone")
}

// checkExit collects the child only after the notice, so that its status is still there to be read.
func (p Prober) checkExit(ctx context.Context, c *child, id proc.Identity) Result {
	const name, lost = "exits", ", so deaths show at the next refresh and without their status, and a killed agent can count as ended"
	const advice = ": pin an idle session to hear of its end"
	watch, err := p.Kernel.WatchExit(id)
	if err != nil {
		return broken(name, "the kernel gives no process handles ("+err.Error()+")"+lost)
	}
	ctx, cancel := context.WithTimeout(ctx, p.Patience)
	defer cancel()
	context.AfterFunc(ctx, watch.Close)
	// The child ends only once the wait has begun, since a notice that never wakes a waiter is the likely fault.
	ending := time.AfterFunc(20*time.Millisecond, func() { _ = c.input.Close() })
	death, err := watch.Wait()
	switch early := ending.Stop(); {
	case err != nil:
		return broken(name, "no notice came of a child's exit"+lost)
	case early:
		return broken(name, "a running child was reported dead, so deaths cannot be trusted")
	case death.Exit == nil || *death.Exit != proc.Exit{Code: exitCode}:
		return lacks(name, "deaths are noticed at once, but without their status, as under gVisor"+advice)
	case !proc.KeepsExitStatus():
		return lacks(name, "deaths are noticed at once, but before Linux 6.15 their status is often lost"+advice)
	}
	return works(name, "deaths are noticed at once, with their status")
}
