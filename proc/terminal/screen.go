package terminal

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"agentwall/proc"
	"agentwall/proc/safetext"
)

// screenTurn runs one screen command at a time. A query makes a socket beside the session's, which another would take for a session.
var screenTurn sync.Mutex

// A command fails while the query of another program is under way, so it is tried a few times.
const (
	screenTries = 3
	screenPause = 100 * time.Millisecond
)

// screenWindow is a window of GNU screen. screen itself refuses a folder or a socket that is not the caller's.
type screenWindow struct{ Terminal }

// argv addresses the session by its pid, which unlike its name cannot change.
func (w screenWindow) argv(args ...string) []string {
	argv := []string{"env", "-u", "STY", "-u", "SCREENDIR"}
	if w.Socket != "" {
		argv = append(argv, "SCREENDIR="+w.Socket)
	}
	return slices.Concat(argv, []string{"screen", "-S", strconv.Itoa(w.Server.PID) + "."}, args)
}

// run runs screen. An @ before a query keeps its answer out of the session's message line.
func (w screenWindow) run(args ...string) (string, error) {
	screenTurn.Lock()
	defer screenTurn.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for try := 1; ; try++ {
		cmd := proc.Cmd(ctx, proc.Command{Argv: w.argv(args...)})
		cmd.WaitDelay = time.Second
		out, err := cmd.CombinedOutput()
		if err == nil {
			return string(out), nil
		}
		if try == screenTries || ctx.Err() != nil {
			return string(out), fmt.Errorf("%s did not answer: %w: %s", w.Terminal, err, safetext.Summary(string(out)))
		}
		time.Sleep(screenPause)
	}
}

func (w screenWindow) Capture() ([]string, error) {
	if err := w.check(previewTrust); err != nil {
		return nil, err
	}
	size, err := sizeOf(w.TTY)
	if err != nil {
		return nil, err
	}
	image, err := w.hardcopy(int(size.Row))
	return shown(textOfHardcopy(image, int(size.Col))), err
}

func (w screenWindow) Jump() (*proc.Command, error) {
	if w.surroundsUs() {
		return nil, w.Show()
	}
	if err := w.check(0); err != nil {
		return nil, err
	}
	argv, err := w.AttachArgv()
	return &proc.Command{Argv: argv}, err
}

func (w screenWindow) Show() error {
	if err := w.check(0); err != nil {
		return err
	}
	// The status of a listing differs between releases, and says nothing.
	if listing, _ := w.run("-ls"); !strings.Contains(strings.ToLower(listing), "attached)") {
		return fmt.Errorf("it is in %s, to which no terminal is attached", w.Terminal)
	}
	_, err := w.run("-X", "select", w.Window)
	return err
}

func (w screenWindow) AttachArgv() ([]string, error) { return w.argv("-p", w.Window, "-x"), nil }

func (w screenWindow) InView() bool {
	if !w.surroundsUs() {
		return false
	}
	current, _ := w.run("-Q", "@number") // a session that does not answer has none in view
	return strings.HasPrefix(current, w.Window+" ")
}

// surroundsUs reports that we run in the session. That holds too in a tmux inside it, where an attach would show screen within itself.
func (w screenWindow) surroundsUs() bool {
	return strings.HasPrefix(os.Getenv("STY"), strconv.Itoa(w.Server.PID)+".")
}
