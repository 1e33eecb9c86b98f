package history

// These are F_OFD_SETLK and F_OFD_GETLK, which x/sys does not name for macOS.
const (
	setOpenFileLock = 90
	getOpenFileLock = 92
)
