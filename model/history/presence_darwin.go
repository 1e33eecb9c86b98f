package history

import "agentwall/proc/xnu"

const (
	setOpenFileLock = xnu.SetOpenFileLock
	getOpenFileLock = xnu.GetOpenFileLock
)
