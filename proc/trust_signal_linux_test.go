package proc_test

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

// No reading of the identity can close this window. Only the pidfd does.
func TestTrustAPidReusedAfterSignalsOwnCheckIsNotHit(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	want, reused := 5, 0
	if proctest.Long() {
		want = 1000
	}
	for try := 0; reused < want; try++ {
		if try > 10*want {
			t.Fatalf("only %d of %d numbers were reused", reused, try)
		}
		owner := h.Start("sleep", "600")
		var bystander *proctest.Child
		err := proc.Verified(owner.Identity, syscall.SIGKILL, func(pid int) (proc.Process, proc.Presence) {
			p, presence := proc.Lookup(pid)
			owner.Kill()
			proctest.Must(t, os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(pid-1)), 0))
			bystander = h.Start("sleep", "600")
			return p, presence
		})
		bystander.Signal(syscall.SIGTERM)
		if exit := bystander.Wait(); !errors.Is(err, proc.ErrGone) || exit.Signal != int(syscall.SIGTERM) {
			t.Fatalf("the signal gave %v, and the bystander was %s", err, exit)
		}
		if bystander.PID == owner.PID {
			reused++
		}
	}
	t.Logf("%d pids reused between the identity check and the system call, and no bystander signalled", reused)
}
