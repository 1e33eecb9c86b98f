package terminal

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"sync"
	"time"

	"agentwall/proc"
)

// ErrRenumbered says that the numbers which a screen session gave its windows no longer hold.
var ErrRenumbered = errors.New("but the windows have been renumbered, so it cannot be told which shows it now")

// previewTrust is how long a preview relies on a session's numbers, since checking them takes a query and a list of all processes.
const previewTrust = 10 * time.Second

// numbering is what was last found out about a session's windows.
type numbering struct {
	at time.Time
	// holds has the first process of each window, and whether that window still has the number that it was given.
	holds map[proc.Identity]bool
}

// numberings are kept by the session's process.
var numberings = struct {
	sync.Mutex
	of map[proc.Identity]numbering
}{of: map[proc.Identity]numbering{}}

// check makes sure that the window is open, and that it had its number no longer ago than maxAge.
func (w screenWindow) check(maxAge time.Duration) error {
	if !proc.Running(w.Server) || !proc.Running(w.Leader) {
		return errClosed
	}
	numberings.Lock()
	defer numberings.Unlock()
	maps.DeleteFunc(numberings.of, func(_ proc.Identity, n numbering) bool { return time.Since(n.at) > previewTrust })
	known := numberings.of[w.Server]
	if _, listed := known.holds[w.Leader]; !listed || time.Since(known.at) >= maxAge {
		holds, err := w.readNumbering()
		if err != nil {
			return err
		}
		known = numbering{time.Now(), holds}
		numberings.of[w.Server] = known
	}
	switch holds, listed := known.holds[w.Leader]; {
	case !listed:
		return errClosed
	case !holds:
		return fmt.Errorf("it started in %s, %w", w.Terminal, ErrRenumbered)
	}
	return nil
}

// listedNumber finds the numbers in a list of windows, such as "0 sh  1* vim".
var listedNumber = regexp.MustCompile(`(?:^|  )(\d+)`)

// readNumbering compares the numbers in use with those that the windows were given, since screen tells no window's pid or tty.
// They hold if each number that was given is in use, and was given only once. A plain swap of two numbers leaves no trace.
func (w screenWindow) readNumbering() (map[proc.Identity]bool, error) {
	// The query `windows` would show its answer to whoever is attached, even after an @.
	list, err := w.run("-Q", "@echo", "-p", "%w")
	if err != nil {
		return nil, err
	}
	processes, err := proc.Native.Processes()
	if err != nil {
		return nil, err
	}
	free := map[string]bool{}
	for _, match := range listedNumber.FindAllStringSubmatch(list, -1) {
		free[match[1]] = true
	}
	holds, unchanged := map[proc.Identity]bool{}, true
	for _, p := range processes {
		if p.PPID != w.Server.PID || p.TTY == 0 || p.Zombie {
			continue
		}
		holds[p.Identity] = true
		// The environment of a window that runs su or sudo cannot be read.
		if given := proc.WholeEnvironment(p.Identity)["WINDOW"]; given != "" {
			unchanged = unchanged && free[given]
			delete(free, given)
		}
	}
	for leader := range holds {
		holds[leader] = unchanged
	}
	return holds, nil
}
