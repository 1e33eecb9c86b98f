package alert

import (
	"os/exec"
	"runtime"
	"syscall"
)

// outputWhileWeLive runs a command that the kernel ends if we are killed. The kernel ties it to the thread that started it.
func outputWhileWeLive(cmd *exec.Cmd) ([]byte, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd.Output()
}
