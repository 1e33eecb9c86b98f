package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardTypeAhead drops what was typed before a question, which cannot be an answer to it.
func discardTypeAhead(terminal *os.File) {
	_ = unix.IoctlSetInt(int(terminal.Fd()), unix.TCFLSH, unix.TCIFLUSH)
}
