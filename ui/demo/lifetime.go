package demo

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const homePrefix = "agentwall-demo-"

// Kernel locks tie everything to the demo. The kernel gives them up however their holder ends, and unlike a pipe
// they also reach the processes that tmux starts.
const (
	// runningLock is the demo's alone, for as long as it runs.
	runningLock = ".running"
	// inUseLock is shared by all that may still write to the home.
	inUseLock = ".in-use"
	// cueLock is the demo's until it is time for the crash.
	cueLock = ".cue"
)

var errNoDemo = errors.New("no demo runs in this home")

func isDemoHome(dir string) bool { return strings.HasPrefix(filepath.Base(dir), homePrefix) }

func makeHome() (string, error) {
	// The stand-ins run in other folders, where a relative TMPDIR would mean something else.
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		// A process sees its folder without symlinks, and its transcript is named after that.
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(temp, homePrefix)
}

// lock waits for one of a home's locks. Closing the file gives it up.
func lock(home, name string, how int) (*os.File, error) {
	file, err := os.Open(filepath.Join(home, name))
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), how)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// lifetime is the demo's hold on its home. The janitor removes the home once all have let go, even if the demo was killed.
type lifetime struct {
	running, inUse, cue *os.File
	janitor             *exec.Cmd
}

func beginLifetime(self, home string) (l *lifetime, err error) {
	for _, name := range []string{runningLock, inUseLock, cueLock} {
		if err = write(filepath.Join(home, name), ""); err != nil {
			return nil, err
		}
	}
	l = &lifetime{janitor: exec.Command(self, StandInCommand, janitorRole, home)}
	if l.running, err = lock(home, runningLock, syscall.LOCK_EX); err != nil {
		return nil, err
	}
	if l.inUse, err = lock(home, inUseLock, syscall.LOCK_SH); err != nil {
		return nil, err
	}
	if l.cue, err = lock(home, cueLock, syscall.LOCK_EX); err != nil {
		return nil, err
	}
	l.janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return l, l.janitor.Start()
}

func (l *lifetime) end() {
	_, _, _ = l.cue.Close(), l.inUse.Close(), l.running.Close()
	_ = l.janitor.Wait()
}

// awaitRelease returns once the demo has given up a lock.
func awaitRelease(home, name string) {
	if file, err := lock(home, name, syscall.LOCK_SH); err == nil {
		_ = file.Close()
	}
}

// whileDemoRuns keeps the home in place while a stand-in plays. Its context is done when the demo ends.
func whileDemoRuns(ctx context.Context, home string, play func(context.Context) error) error {
	if !isDemoHome(home) {
		return errNoDemo
	}
	inUse, err := lock(home, inUseLock, syscall.LOCK_SH)
	if err != nil {
		return errNoDemo
	}
	defer func() { _ = inUse.Close() }()
	// One that starts late must not make anew a home that the janitor has removed.
	if _, err := os.Stat(inUse.Name()); err != nil {
		return errNoDemo
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		awaitRelease(home, runningLock)
		cancel()
	}()
	return play(ctx)
}

// sweep waits for the demo's end, closes its panes, and removes its home once the last stand-in has gone.
func sweep(home string) error {
	if !isDemoHome(home) {
		return errNoDemo
	}
	awaitRelease(home, runningLock)
	closePanes(home)
	inUse, err := lock(home, inUseLock, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(home), inUse.Close())
}
