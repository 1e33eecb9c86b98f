package proc

import "agentwall/proc/xnu"

// Orphaned says how a process's output shows that its launcher died, or "".
func Orphaned(pid int) string {
	switch procInfo.OutputOf(pid) {
	case xnu.Revoked:
		return TerminalGone
	case xnu.PipeUnread:
		return "nobody reads its output"
	case xnu.SocketDeserted:
		return "nobody is at the other end of its output"
	default:
		return ""
	}
}
