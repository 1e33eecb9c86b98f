// Package tether is the process plumbing of `agentwall run`, which is three processes:
//
//	launcher → run (the Front) → guardian → command
//
// The front stands in for the command towards the launcher and its shell. The
// guardian is the command's parent, and adopts what detaches. It leaves the
// front's session once the command is started, so that no signal to the job
// reaches it. With a fence it has a second child, the supervisor.
// What a tree is, and how one is ended, is the action core's to say.
package tether

import (
	"encoding/gob"
	"errors"
	"os"
	"strconv"
	"sync"
	"syscall"

	"agentwall/proc"

	"golang.org/x/sys/unix"
)

// Order is what the front asks of the guardian. It goes by socket, so the guardian's command line matches no pattern meant for the command.
type Order struct {
	Name string
	// Named says that a person chose the name.
	Named   bool
	Program string
	Argv    []string
	// Launcher is zero when there is none to watch.
	Launcher, Front proc.Identity
	// Fenced asks for a fence. SupervisorArgs make our own program call AttendFence.
	Fenced         bool
	SupervisorArgs []string
}

// Failure is why a command was not started.
type Failure struct {
	// Code is the exit code that a shell would give, or 0 where it has none.
	Code         int
	Refused      bool
	Reason, Hint string
}

func (f *Failure) Error() string { return f.Reason }

type kind int

const (
	ordered kind = iota + 1
	failed
	started
	suspended
	// terminated says that the front got TERM, and parted that it leaves in good order.
	terminated
	parted
	finished
)

type message struct {
	Kind    kind
	Order   Order
	Failure Failure
	Command proc.Identity
	Exit    proc.Exit
	Warning string
}

// link is one end of the socket between the two. Its closing tells each of the other's death.
type link struct {
	mu    sync.Mutex
	out   *gob.Encoder
	inbox chan message
}

func newLink(fd int) *link {
	syscall.CloseOnExec(fd)
	file := os.NewFile(uintptr(fd), "tether")
	l := &link{out: gob.NewEncoder(file), inbox: make(chan message, 8)}
	go func() {
		defer close(l.inbox)
		for in := gob.NewDecoder(file); ; {
			var m message
			if in.Decode(&m) != nil {
				return
			}
			l.inbox <- m
		}
	}()
	return l
}

func (l *link) send(m message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.out.Encode(m) // a dead peer shows in the inbox
}

// letGo closes the inherited descriptors, so that the caller's pipes are the command's alone.
// Ours all close on exec, and an inherited one cannot.
func letGo(streams ...int) {
	var names []string
	// Only the names are read: on macOS a full listing stops at the first kqueue, which lstat fails on.
	if dir, err := os.Open("/dev/fd"); err == nil {
		names, _ = dir.Readdirnames(0)
		_ = dir.Close()
	}
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
	if null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0); err == nil {
		for _, fd := range streams {
			_ = unix.Dup2(int(null.Fd()), fd)
		}
		_ = null.Close()
	}
}

// reap collects children until there are none, and passes on each change of state.
func reap(changed func(pid int, status syscall.WaitStatus)) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED|syscall.WCONTINUED, nil)
		if err == nil {
			changed(pid, status)
		} else if !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

func spawn(program string, argv, env []string) (int, error) {
	return syscall.ForkExec(program, argv, &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}})
}
