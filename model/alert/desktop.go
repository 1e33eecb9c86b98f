package alert

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

const (
	// A notice can be clicked while a notify-send waits for it. At most maxWaiting do, each for at most waitLife.
	maxWaiting = 8
	waitLife   = time.Hour
	// clickAction is the action that desktops take for a click on the notice itself.
	clickAction = "default"
)

// Desktop shows alerts as desktop notices. The zero value shows notices that do nothing when clicked.
type Desktop struct {
	// JumpFor returns what a click on an alert's notice does, or nil if there is nowhere to go.
	JumpFor func(model.Event) func() error

	mu     sync.Mutex
	closed bool
	// waiting has a way to end each wait, oldest first.
	waiting []*context.CancelFunc
	running sync.WaitGroup
}

// Close ends every wait for a click. The notices stay.
func (d *Desktop) Close() {
	d.mu.Lock()
	d.closed = true
	for _, cancel := range d.waiting {
		(*cancel)()
	}
	d.mu.Unlock()
	d.running.Wait()
}

// send delivers the notice first and adds its action afterwards, because a notify-send that waits cannot say that it has delivered.
func (d *Desktop) send(ctx context.Context, event model.Event) error {
	var jump func() error
	if d.JumpFor != nil && runtime.GOOS != "darwin" {
		jump = d.JumpFor(event)
	}
	if jump == nil {
		return showNotice(ctx, event)
	}
	out, err := noticeCommand(ctx, event, "--print-id").Output()
	if err != nil {
		// A notify-send that is too old for actions refuses this option too.
		return showNotice(ctx, event)
	}
	if id, err := strconv.Atoi(strings.TrimSpace(string(out))); err == nil && id > 0 {
		d.awaitClick(id, event, jump)
	}
	return nil
}

// awaitClick gives a notice its action, and returns at once.
func (d *Desktop) awaitClick(id int, event model.Event, jump func() error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	if len(d.waiting) == maxWaiting {
		(*d.waiting[0])()
		d.waiting = d.waiting[1:]
	}
	ctx, cancel := context.WithTimeout(context.Background(), waitLife)
	d.waiting = append(d.waiting, &cancel)
	d.running.Go(func() {
		defer d.forget(&cancel)
		cmd := noticeCommand(ctx, event, "--replace-id="+strconv.Itoa(id), "--action="+clickAction+"=Jump")
		out, _ := outputWhileWeLive(cmd) // the notice is there already, with its action or without
		if strings.TrimSpace(string(out)) != clickAction {
			return
		}
		// Whoever clicked is looking at the desktop, and not at our output.
		if err := jump(); err != nil {
			event.Message = err.Error()
			_ = showNotice(ctx, event)
		}
	})
}

func (d *Desktop) forget(cancel *context.CancelFunc) {
	(*cancel)()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting = slices.DeleteFunc(d.waiting, func(other *context.CancelFunc) bool { return other == cancel })
}

func showNotice(ctx context.Context, event model.Event) error {
	err := proc.RunToEnd(noticeCommand(ctx, event))
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("notify-send is not installed: it comes with libnotify (libnotify-bin on Debian)")
	}
	return err
}

func noticeCommand(ctx context.Context, event model.Event, options ...string) *exec.Cmd {
	cmd := proc.Cmd(ctx, proc.Command{Argv: slices.Insert(desktopArgv(runtime.GOOS, event), 1, options...)})
	cmd.WaitDelay = time.Second
	return cmd
}

func desktopArgv(system string, event model.Event) []string {
	if system == "darwin" {
		return []string{
			"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run",
			title(event), body(event),
		}
	}
	// notify-send reads C's escapes in the body, and not in the title.
	text := strings.ReplaceAll(escapeMarkup(body(event)), `\`, `\\`)
	return []string{"notify-send", "--app-name=agentwall", "--", title(event), text}
}

// desktopDoubt is why a notice may not show although it was sent without an error.
func desktopDoubt(system string) string {
	if system == "darwin" {
		return "macOS does not say whether it showed the notice; if none came, allow Script Editor under System Settings, Notifications"
	}
	return ""
}
