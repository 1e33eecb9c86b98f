package proc

import (
	"os"
	"time"

	"agentwall/model"
)

// Death is a process's end as it was noticed.
type Death struct {
	Identity model.Identity
	Time     time.Time
	// Exit is nil where the kernel does not tell.
	Exit *model.Exit
}

// ExitWatch waits for one process to end, without polling.
type ExitWatch struct {
	id   model.Identity
	file *os.File
}

// WatchExit starts watching a process. It returns ErrGone if that has ended already.
func WatchExit(id model.Identity) (*ExitWatch, error) {
	if err := model.CheckPID(int64(id.PID)); err != nil {
		return nil, err
	}
	fd, err := exitHandle(id.PID)
	if !Running(id) {
		if err == nil {
			_ = os.NewFile(uintptr(fd), "exit").Close()
		}
		return nil, ErrGone
	}
	if err != nil {
		return nil, err
	}
	return &ExitWatch{id: id, file: os.NewFile(uintptr(fd), "exit")}, nil
}

// Wait blocks until the process ends. It fails once the watch is closed.
func (w *ExitWatch) Wait() (Death, error) {
	conn, err := w.file.SyscallConn()
	if err != nil {
		return Death{}, err
	}
	death := Death{Identity: w.id}
	err = conn.Read(func(fd uintptr) bool {
		var ended bool
		death.Time = time.Now()
		death.Exit, ended = exitOf(int(fd), w.id)
		return ended
	})
	return death, err
}

// Close ends the watch.
func (w *ExitWatch) Close() { _ = w.file.Close() }
