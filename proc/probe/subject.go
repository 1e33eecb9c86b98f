package probe

import (
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"
)

// Command is the hidden command that runs Subject.
const Command = "doctor-subject"

const (
	// exitCode is how a subject ends. It is not 0, which a kernel may give for any exit.
	exitCode = 7
	// lifetime ends a subject whose input stays open, as in a pane whose prober was killed.
	lifetime = time.Minute
	greeting = "listening on"
)

// Subject is the process that is looked at. It locks a file, listens on the loopback, says on which port, and exits when its
// input ends, so that nobody need signal it. It does without the lock or the port if it cannot have them.
func Subject(lockPath string) int {
	time.AfterFunc(lifetime, func() { os.Exit(1) })
	locked, port := false, 0
	if file, err := os.OpenFile(lockPath, os.O_RDWR, 0); err == nil {
		defer file.Close()
		locked = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
	}
	if listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}); err == nil {
		defer func() { _ = listener.Close() }()
		port = listener.Addr().(*net.TCPAddr).Port
	}
	fmt.Println(greeting, port, "locked", locked)
	_, _ = io.Copy(io.Discard, os.Stdin)
	return exitCode
}
