package proc

// cursor follows the kernel's pid counter, so that a tick need look only at new numbers.
type cursor struct{ before, last int }

func (c *cursor) reset(lastPID int) { c.before, c.last = lastPID, lastPID }

// advance lists the pids allocated lately, or says that a full scan is
// needed or cheaper. It goes two ticks back, because a number is allocated a
// moment before its process can be seen.
func (c *cursor) advance(lastPID, tableSize int) (pids []int, ok bool) {
	if c.last == 0 || lastPID < c.last || lastPID-c.before > 4*tableSize {
		return nil, false
	}
	for pid := c.before + 1; pid <= lastPID; pid++ {
		pids = append(pids, pid)
	}
	c.before, c.last = c.last, lastPID
	return pids, true
}
