package proc

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// MaxPID is the largest number that the kernel takes for a single process.
// Anything above is cut to 32 bits and can come out as 0 or -1.
const MaxPID = math.MaxInt32

// ErrBadPID marks a number that can name no single process.
var ErrBadPID = errors.New("not a process id")

// Identity names one process for the length of a boot. A pid alone does not,
// because the kernel hands numbers out again.
type Identity struct {
	PID int `json:"pid"`
	// Start is the kernel's own start time: ticks since boot on Linux,
	// microseconds since 1970 on macOS.
	Start uint64 `json:"start"`
}

// IsZero reports whether the identity names nobody.
func (id Identity) IsZero() bool { return id.PID == 0 }

func (id Identity) String() string { return fmt.Sprintf("%d@%d", id.PID, id.Start) }

// CheckPID refuses a number outside 1..MaxPID.
func CheckPID(pid int64) error {
	switch {
	case pid == 0:
		return fmt.Errorf("0 is %w: to kill(2) it means the whole process group", ErrBadPID)
	case pid < 0:
		return fmt.Errorf("%d is %w: to kill(2) a negative number means many processes", pid, ErrBadPID)
	case pid > MaxPID:
		return fmt.Errorf("%d is %w: it does not fit in 31 bits", pid, ErrBadPID)
	}
	return nil
}

// ParsePID reads a decimal pid, with any padding and leading zeros. Its error
// never quotes text that is not a number, which could be a secret.
func ParsePID(text string) (int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, fmt.Errorf("an empty value is %w", ErrBadPID)
	}
	pid, err := strconv.ParseInt(text, 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("a number of %d digits is %w", len(text), ErrBadPID)
	}
	if err != nil || text[0] == '+' {
		return 0, fmt.Errorf("the value is %w: it is not a whole number", ErrBadPID)
	}
	if err := CheckPID(pid); err != nil {
		return 0, err
	}
	return int(pid), nil
}
