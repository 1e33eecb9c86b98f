package proc_test

import (
	"os"
	"syscall"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestSignalLeavesNoPidfdOpen(t *testing.T) {
	child := proctest.NewHome(t).Start("sleep", "600")
	before, _ := os.ReadDir("/proc/self/fd")
	const signals = 100
	for range signals {
		proctest.Must(t, proc.Signal(child.Identity, syscall.SIGCONT))
	}
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) >= len(before)+signals/2 {
		t.Errorf("%d descriptors were open before, and %d are now", len(before), len(after))
	}
}

func TestSignalArrivesWhereNoPidfdCanBeOpened(t *testing.T) {
	// The limit on descriptors holds for the whole process, so the test takes one of its own.
	if !proctest.InNamespace(t) {
		return
	}
	child := proctest.NewHome(t).Start("sleep", "600")
	var limit syscall.Rlimit
	proctest.Must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	proctest.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	proctest.Must(t, proc.Verified(child.Identity, syscall.SIGTERM, func(pid int) (proc.Process, proc.Presence) {
		proctest.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
		return proc.Lookup(pid)
	}))
	if exit := child.Wait(); exit.Signal != int(syscall.SIGTERM) {
		t.Error(exit)
	}
}
