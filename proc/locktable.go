package proc

import (
	"fmt"
	"strconv"
	"strings"
)

// heldLock is a line of /proc/locks.
type heldLock struct {
	// pid is -1 for an OFD lock, and may have exited while a child holds the descriptor.
	pid    int
	device string // major:minor in decimal, as mountinfo has it
}

// parseLocks indexes /proc/locks by inode. Waiters and leases are no holders.
func parseLocks(text string) map[uint64][]heldLock {
	held := map[uint64][]heldLock{}
	for line := range strings.Lines(text) {
		f := strings.Fields(line)
		if len(f) < 6 || f[1] != "FLOCK" && f[1] != "POSIX" && f[1] != "OFDLCK" {
			continue
		}
		var major, minor, inode uint64
		if _, err := fmt.Sscanf(f[5], "%x:%x:%d", &major, &minor, &inode); err != nil {
			continue
		}
		pid, _ := strconv.Atoi(f[4])
		held[inode] = append(held[inode], heldLock{pid: pid, device: fmt.Sprintf("%d:%d", major, minor)})
	}
	return held
}
