package history

import "golang.org/x/sys/unix"

// These locks belong to an open file. An ordinary fcntl lock would end whenever a scan closed the same folder.
const (
	setOpenFileLock = unix.F_OFD_SETLK
	getOpenFileLock = unix.F_OFD_GETLK
)
