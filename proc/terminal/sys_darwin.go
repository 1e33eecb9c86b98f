package terminal

import (
	"fmt"
	"net"

	"golang.org/x/sys/unix"
)

// ttyName takes every terminal but the console, whose number is 0, for a pseudo-terminal.
func ttyName(device uint64) string { return fmt.Sprintf("ttys%03d", unix.Minor(device)) }

// peerIsUs is asked only of an abstract socket, and macOS has none.
func peerIsUs(*net.UnixConn) bool { return false }
