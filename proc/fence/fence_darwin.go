package fence

import "agentwall/proc"

// Mark and Fence have no use on macOS, which cannot hold another process's system calls.
type (
	// Mark tells the processes of one fence from all others.
	Mark uint64
	// Fence is never made here.
	Fence struct {
		Listener int
		Mark     Mark
	}
)

// New always fails.
func New() (*Fence, error) { return nil, ErrUnsupported }

// Check always fails.
func Check() error { return ErrUnsupported }

// Inside is always false.
func Inside() bool { return false }

// Start always fails.
func (*Fence) Start(func() (int, error)) (int, error) { return 0, ErrUnsupported }

// Supervise always fails.
func Supervise(int, Mark, proc.Identity, func(proc.Process) Role, func(Refusal)) error {
	return ErrUnsupported
}
