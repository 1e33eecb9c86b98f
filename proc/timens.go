package proc

import (
	"strings"
	"time"
)

// parseBootOffset reads from timens_offsets how far a time namespace's boot clock is ahead of the machine's.
func parseBootOffset(text string) (offset time.Duration, ok bool) {
	for line := range strings.Lines(text) {
		// Early kernels give the clock's number in place of its name.
		if f := strings.Fields(line); len(f) == 3 && (f[0] == "boottime" || f[0] == "7") {
			return time.Duration(decimal([]byte(f[1])))*time.Second + time.Duration(decimal([]byte(f[2]))), true
		}
	}
	return 0, false
}

// startedNoLater compares two starts. In a time namespace whose boot clock was set back,
// a start from before that clock's zero wraps round to more ticks than any uptime has.
func startedNoLater(a, b uint64) bool {
	const wrapped = 1 << 63 / uint64(tick)
	if (a > wrapped) != (b > wrapped) {
		return a > wrapped
	}
	return a <= b
}
