package act

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// allRaces is how many stops, and how many reaps, a long run races in all.
var allRaces = proctest.Trials(0, proctest.Scaled(1_000_000))

// realRaces says whether a test should race more on the real kernel. A short run wants a fixed number.
// A long one goes on until it has them all, or has used its half of the budget.
func realRaces(t *testing.T, short int) (wantsMore func(done int) bool) {
	deadline := time.Now().Add(proctest.RealBudget(t) / 2)
	return func(done int) bool {
		return done < short || done < allRaces && time.Now().Before(deadline)
	}
}

// economiseLongRun suits the runtime to a run on the fake kernel, which has one thread of work and keeps little of what it allocates.
func economiseLongRun(t *testing.T) {
	if proctest.Long() {
		threads, percent := runtime.GOMAXPROCS(1), debug.SetGCPercent(800)
		t.Cleanup(func() {
			runtime.GOMAXPROCS(threads)
			debug.SetGCPercent(percent)
		})
	}
}

// inVirtualTime runs code whose sleeps take no time. Its clock starts at the real time, which files are stamped with.
func inVirtualTime(t *testing.T, run func(*testing.T)) {
	now := time.Now()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(now))
		run(t)
	})
}

// coreOn is an agentwall that has seen nothing yet. It empties the home, and watches its folder "run".
func coreOn(t *testing.T, kernel proc.Kernel, home string) (core *Core, lockDir string) {
	lockDir, state := filepath.Join(home, "run"), filepath.Join(home, "state")
	proctest.Must(t, os.RemoveAll(lockDir))
	proctest.Must(t, os.RemoveAll(state))
	proctest.Must(t, os.Mkdir(lockDir, 0o700))
	scope := scan.NewScope(home, true)
	scope.Dirs = []string{lockDir}
	return New(watch.New(kernel, scope, builtin.All(), state)), lockDir
}

// writeFile makes fewer than half the system calls of os.WriteFile. Further flags go to open.
func writeFile(path, text string, flags int) error {
	fd, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_CLOEXEC|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = syscall.Write(fd, []byte(text))
	return errors.Join(err, syscall.Close(fd))
}

func writeAt(t *testing.T, path, text string, at time.Time) {
	proctest.Must(t, writeFile(path, text, syscall.O_TRUNC))
	proctest.Must(t, os.Chtimes(path, at, at))
}
