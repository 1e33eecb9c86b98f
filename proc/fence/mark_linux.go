package fence

import (
	"math/rand/v2"
	"strconv"

	"golang.org/x/sys/unix"
)

// Mark tells the processes of one fence from all others. It is their soft limit on file locks, which Linux has not
// enforced since 2.4.25. Unlike the environment, a limit is inherited by every child and can be read by anyone.
type Mark uint64

// Marks lie between firstMark and twice that, far from any limit that a person would set.
const firstMark = 1 << 52

func newMark() Mark { return Mark(firstMark + rand.Uint64N(firstMark)) }

// Inside reports that this process runs inside a fence.
func Inside() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil && limit.Cur >= firstMark && limit.Cur < 2*firstMark
}

// wear gives this process the mark, for a child to inherit, until it is taken off.
func (m Mark) wear() (takeOff func(), err error) {
	var before unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_LOCKS, &before); err != nil {
		return nil, err
	}
	takeOff = func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &before) } // it was this a moment ago
	return takeOff, unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: before.Max})
}

func (m Mark) isOn(pid int) bool {
	limits := fieldsAfter(readProc(pid, "limits"), "Max file locks")
	return len(limits) > 0 && limits[0] == strconv.FormatUint(uint64(m), 10)
}
