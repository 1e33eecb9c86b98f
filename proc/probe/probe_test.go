package probe_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/proc"
	"agentwall/proc/probe"
	"agentwall/proc/proctest"
)

func TestMain(m *testing.M) {
	proctest.Main(m, map[string]proctest.Program{"subject": func(args []string) int { return probe.Subject(args[0]) }})
}

// run probes a kernel, and checks that no file or process is left.
func run(t *testing.T, kernel proc.Kernel, patience time.Duration) map[string]probe.Result {
	h := proctest.NewHome(t)
	proctest.Must(t, os.Mkdir(h.Path("tmp"), 0o700))
	t.Setenv("HOME", h.Dir)
	t.Setenv("TMPDIR", h.Path("tmp"))
	h.Write(".tmux.conf", "run-shell 'touch "+h.Path("tmp/config-was-read")+"'\n")
	results := map[string]probe.Result{}
	for _, r := range (probe.Prober{Kernel: kernel, Argv: []string{proctest.Bin("subject")}, Patience: patience}).Run(t.Context()) {
		results[r.Name] = r
	}
	if left, _ := os.ReadDir(h.Path("tmp")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	proctest.Eventually(t, "only the bystander is left", func() bool { return len(h.Processes()) <= 1 })
	return results
}

func TestEverythingWorksOnThisMachine(t *testing.T) {
	proctest.Need(t, "tmux")
	results := run(t, proc.Native, 30*time.Second)
	for _, name := range []string{"identity", "locks", "ports", "orphans", "tmux"} {
		if !results[name].OK {
			t.Errorf("%s: %+v", name, results[name])
		}
	}
	if r := results["exits"]; r.Broken || r.OK != proc.KeepsExitStatus() || strings.Contains(r.Detail, "gVisor") {
		t.Errorf("%+v", r)
	}
}

// impaired is the real kernel with some faults.
type impaired struct {
	proc.Kernel
	faults []string
}

func (k impaired) has(fault string) bool { return slices.Contains(k.faults, fault) }

func (k impaired) Processes() ([]proc.Process, error) {
	if k.has("identity") {
		return nil, nil
	}
	return k.Kernel.Processes()
}

func (k impaired) WatchExit(id proc.Identity) (proc.ExitWatch, error) {
	if k.has("exits") {
		return make(deafWatch), nil
	}
	return k.Kernel.WatchExit(id)
}

func (impaired) LastPID() int                                { return 77 }
func (impaired) Ports([]int) map[int][]int                   { return nil }
func (impaired) Orphaned(int) string                         { return "" }
func (impaired) Environment(proc.Identity) map[string]string { return nil }
func (impaired) NewLockTable() proc.LockTable                { return noLocks{} }

// deafWatch is accepted, and never tells of an exit.
type deafWatch chan struct{}

func (w deafWatch) Wait() (proc.Death, error) { <-w; return proc.Death{}, os.ErrClosed }
func (w deafWatch) Close()                    { close(w) }

type noLocks struct{}

func (noLocks) On(proc.File, int, bool) proc.KernelLock { return proc.KernelLock{} }
func (noLocks) Expire(bool)                             {}

func TestEachCheckFailsWhenItsPartIsBroken(t *testing.T) {
	proctest.Need(t, "tmux")
	results := run(t, impaired{proc.Native, []string{"exits"}}, 200*time.Millisecond)
	for name, want := range map[string]string{
		"exits": "no notice came", "locks": "looks free", "pids": "stands still", "ports": "not seen", "orphans": "not noticed",
		"tmux": "pane was not found",
	} {
		if r := results[name]; r.OK || r.Broken != (name == "exits" || name == "locks") || !strings.Contains(r.Detail, want) {
			t.Errorf("%s: %+v", name, r)
		}
	}
	if r := run(t, impaired{proc.Native, []string{"identity"}}, 200*time.Millisecond)["identity"]; !r.Broken {
		t.Errorf("%+v", r)
	}
}
