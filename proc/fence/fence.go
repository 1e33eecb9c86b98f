// Package fence keeps the processes of a tree from signalling anything outside it, or the agent at its top.
//
// A seccomp filter, which every process of the tree inherits, holds each call that sends a signal. A supervisor outside
// the tree works out whom the signal would reach, and lets the call go on or makes it fail with EPERM. It guards against
// accidents: a program that sets out to get round it can.
package fence

import (
	"errors"
	"syscall"
	"time"
)

const (
	// Command is the hidden command of agentwall that runs a supervisor.
	Command = "run-fence"
	// SupervisorName is that process's name. It leaves out "agentwall", so that `pkill agentwall` does not end it.
	SupervisorName = "signal-fence"
)

// Why a fence cannot be put up.
var (
	ErrUnsupported = errors.New("a fence needs Linux 5.9 or later with seccomp, on amd64 or arm64")
	ErrNested      = errors.New("this process is inside a fence already, and the kernel allows only one")
	ErrTaken       = errors.New("another program supervises this process's system calls, and the kernel allows only one")
)

// Reach is how a call names those that it signals.
type Reach string

// The reaches.
const (
	OneProcess Reach = "process"
	// OwnGroup is pid 0, OtherGroup a pid below -1, and Everyone pid -1.
	OwnGroup   Reach = "own-group"
	OtherGroup Reach = "group"
	Everyone   Reach = "all"
)

// Refusal is a signal that was not sent. Its command lines are raw, and may hold secrets.
type Refusal struct {
	Time   time.Time
	Call   string
	Signal syscall.Signal
	Reach  Reach
	Why    Objection
	// Target is a process that the signal must not reach. It is zero if none can be named.
	Target Party
	// Senders are the sender and then its ancestors, up to the one that the agent started.
	Senders []Party
}

// Party is a process that has a part in a refusal.
type Party struct {
	PID  int
	Name string
	Argv []string
}
