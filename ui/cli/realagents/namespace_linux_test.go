//go:build realagents

package realagents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// isolated prepares a command in new pid, network and mount namespaces, whose
// processes all end when it does, or when we do. The shell is their init.
func isolated(argv ...string) *exec.Cmd {
	cmd := exec.Command("unshare", append([]string{"--pid", "--net", "--mount-proc", "--fork", "--kill-child", "sh", "-c", `"$@" & wait $!`, "init"}, argv...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// furnish hides the machine's homes and sockets, mounts each source read-only at its target, and brings loopback up.
func furnish(sources map[string]string) error {
	// The sources are opened first, since they may lie in a folder that gets hidden.
	opened := map[string]*os.File{}
	for target, source := range sources {
		file, err := os.Open(source)
		if err != nil {
			return err
		}
		defer file.Close()
		opened[target] = file
	}
	for dir, mode := range map[string]string{"/home": "755", "/root": "700", "/run": "755", "/tmp": "1777", "/var/tmp": "1777"} {
		if err := unix.Mount("none", dir, "tmpfs", 0, "mode="+mode); err != nil {
			return fmt.Errorf("hide %s: %w", dir, err)
		}
	}
	if err := os.MkdirAll(binDir, 0o755); err != nil {
		return err
	}
	for target, file := range opened {
		if err := bind(file, target); err != nil {
			return fmt.Errorf("mount %s: %w", target, err)
		}
	}
	return raiseLoopback()
}

func bind(source *os.File, target string) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if _, err = os.Stat(target); err != nil && info.IsDir() {
		err = os.Mkdir(target, 0o755)
	} else if err != nil {
		err = os.WriteFile(target, nil, 0o600)
	}
	return errors.Join(err,
		unix.Mount(fmt.Sprintf("/proc/self/fd/%d", source.Fd()), target, "", unix.MS_BIND, ""),
		unix.Mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
