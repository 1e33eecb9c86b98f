package proc

import (
	"os/exec"
	"testing"
)

// The child is collected last, so that its status can only come from the zombie.
func TestAZombiesZeroIsNotBelievedUnderGVisor(t *testing.T) {
	defer func(before func() bool) { lacksLockTable = before }(lacksLockTable)
	for _, emulated := range []bool{false, true} {
		lacksLockTable = func() bool { return emulated }
		cmd := exec.Command("cat")
		input, _ := cmd.StdinPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		child, _ := Lookup(cmd.Process.Pid)
		watch, err := WatchExit(child.Identity)
		_ = input.Close()
		if err != nil {
			t.Fatal(err)
		}
		death, err := watch.Wait()
		watch.Close()
		_ = cmd.Wait()
		if err != nil || (death.Exit == nil) != emulated {
			t.Errorf("emulated %v: %v, %v", emulated, death.Exit, err)
		}
	}
}
