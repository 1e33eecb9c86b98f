package cli_test

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"agentwall/proc/proctest"
)

// startWithoutPidfds starts a command under a seccomp filter that answers as a kernel before 5.3 does.
func startWithoutPidfds(cmd *exec.Cmd) error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_PIDFD_OPEN, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	started := make(chan error)
	go func() {
		// The filter holds for this thread alone, which ends with the goroutine.
		runtime.LockOSThread()
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
			err = errno
		}
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	return <-started
}

func TestDoctorFailsWithoutExitNotice(t *testing.T) {
	h := newHome(t)
	h.run("doctor").exits(0).prints(`^ok +identity`).prints(`^(ok|note) +exits +deaths are noticed at once`)
	var stdout, stderr strings.Builder
	cmd := h.command("doctor")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	proctest.Must(t, startWithoutPidfds(cmd))
	_ = cmd.Wait()
	outcome{t, cmd.Args, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}.
		exits(1).prints(`^FAIL +exits .*next refresh`).prints(`^ok +locks`).complains("failed: exits")
}

func TestDoctorsJSONHasVersionsAndNoAddress(t *testing.T) {
	h := newHome(t)
	h.Write(".config/agentwall/config.toml", "[alerts]\nwebhooks = [\"htp://127.0.0.1/"+secret+"\"]\n")
	o := h.run("doctor", "--json").exits(0).prints(`"agentwall": ?"1\.2\.3"`).prints(`"kernel": ?"\d`).prints(`alerts\.webhooks`)
	if strings.Contains(o.stdout, secret) {
		t.Error(o.stdout)
	}
}
