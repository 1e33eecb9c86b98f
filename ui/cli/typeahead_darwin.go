package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardTypeAhead drops what was typed before a question, which cannot be an answer to it.
func discardTypeAhead(terminal *os.File) {
	_ = unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
