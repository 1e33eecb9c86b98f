package proc

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// ErrGone says that the process has ended, or that its number is now another's.
var ErrGone = errors.New("the process is gone")

// Signal sends a signal to exactly this process, or to nobody. It is the only
// function in agentwall that signals another.
func Signal(id Identity, signal syscall.Signal) error { return verified(id, signal, Lookup) }

// verified takes its look as an argument, so that a test can reuse the number right after it.
func verified(id Identity, signal syscall.Signal, look func(int) (Process, Presence)) error {
	if err := CheckPID(int64(id.PID)); err != nil {
		return err
	}
	if id.PID == 1 || id.PID == os.Getpid() {
		return fmt.Errorf("pid %d is never signalled", id.PID)
	}
	send := func() error { return syscall.Kill(id.PID, signal) }
	// The handle pins whoever has the number now, so what is verified next is what gets the signal.
	if handle, pinned := pin(id.PID); pinned {
		defer unpin(handle)
		send = func() error { return signalHandle(handle, signal) }
	}
	p, presence := look(id.PID)
	if presence == Hidden {
		return fmt.Errorf("the identity of pid %d cannot be read", id.PID)
	}
	if presence != Present || p.Identity != id || p.Zombie {
		return ErrGone
	}
	err := send()
	if errors.Is(err, syscall.ESRCH) {
		return ErrGone
	}
	return err
}

// Raise sends a signal to this process itself, so that `run` stops and dies as its command did.
func Raise(signal syscall.Signal) { _ = syscall.Kill(os.Getpid(), signal) }
