package proc_test

import (
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestAProcessThatExecsFromAnotherThreadNeverLooksDead(t *testing.T) {
	h := proctest.NewHome(t)
	script := h.Write("again.py", `import os, sys, threading, time
left = int(sys.argv[1])
if left:
    threading.Thread(target=os.execv, args=(sys.executable, [sys.executable, "-S", sys.argv[0], str(left - 1)])).start()
else:
    open(os.path.expanduser("~/done"), "w")
time.sleep(600)`)
	child := h.Start(proctest.Need(t, "/usr/bin/python3"), "-S", script, "100")
	for !proctest.Exists(h.Path("done")) {
		for range 100 {
			if p, presence := proc.Lookup(child.PID); presence != proc.Present || p.Zombie || p.Identity != child.Identity {
				t.Fatalf("it is %v: %+v", presence, p)
			}
		}
	}
}
