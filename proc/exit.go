package proc

import (
	"os"
	"time"
)

// Death is a process's end as it was noticed.
type Death struct {
	Identity Identity
	Time     time.Time
	// Exit is nil where the kernel does not tell.
	Exit *Exit
}

// exitWatch is a pidfd, or on macOS a kqueue.
type exitWatch struct {
	id   Identity
	file *os.File
}

// WatchExit starts watching a process. It returns ErrGone if that has ended already.
func WatchExit(id Identity) (ExitWatch, error) {
	if err := CheckPID(int64(id.PID)); err != nil {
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
	return &exitWatch{id: id, file: os.NewFile(uintptr(fd), "exit")}, nil
}

func (w *exitWatch) Wait() (Death, error) {
	conn, err := w.file.SyscallConn()
	if err != nil {
		return Death{}, err
	}
	death := Death{Identity: w.id}
	err = conn.Read(func(fd uintptr) bool {
		var ended bool
		death.Exit, ended = exitOf(int(fd), w.id)
		death.Time = time.Now()
		return ended
	})
	return death, err
}

func (w *exitWatch) Close() {
	interruptWait(w.file)
	_ = w.file.Close()
}
