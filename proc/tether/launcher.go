package tether

import (
	"errors"
	"os"
	"time"

	"agentwall/proc"
)

// Why there is no launcher to watch.
var (
	ErrLauncherGone   = errors.New("the launcher has gone already")
	ErrLauncherUnseen = errors.New("the launcher cannot be seen from here")
)

// blindPoll is for a kernel that cannot report an exit.
const blindPoll = 250 * time.Millisecond

// firstParent is read as early as can be, since an orphan's parent is whoever adopts it.
var firstParent = os.Getppid()

// Launcher is the process that started this one.
func Launcher() (proc.Identity, error) {
	if firstParent == 0 {
		return proc.Identity{}, ErrLauncherUnseen
	}
	parent, presence := proc.Lookup(firstParent)
	self, _ := proc.Lookup(os.Getpid())
	switch {
	case os.Getppid() != firstParent:
		return proc.Identity{}, ErrLauncherGone
	case presence != proc.Present:
		return proc.Identity{}, ErrLauncherUnseen
	case adopted(self, parent):
		return proc.Identity{}, ErrLauncherGone
	}
	return parent.Identity, nil
}

// adopted tells an orphan from what init started itself, which is in init's kernel session or in its own.
func adopted(self, parent proc.Process) bool {
	return (parent.PID == 1 || parent.Comm == "systemd") && self.Session != 0 && self.Session != self.PID && self.Session != parent.Session
}

// Gone is closed once a whole process has ended. A thread's exit is not that.
func Gone(id proc.Identity) <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		if watch, err := proc.WatchExit(id); err == nil {
			defer watch.Close()
			if _, err := watch.Wait(); err == nil {
				return
			}
		}
		for proc.Running(id) {
			time.Sleep(blindPoll)
		}
	}()
	return gone
}
