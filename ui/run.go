// Package ui is the dashboard. It draws snapshots and confirms plans, and
// decides nothing: every guard is the core's.
//
// Each part of the screen (banner, list, details, wall, pager, filter, dialog) owns its state, and is handed
// what it needs to draw. The dashboard routes messages to the parts (dashboard.go, keys.go, navigate.go,
// actions.go) and shares the screen out among them (frame.go). All state changes in Update, and all I/O
// happens in commands. The finished frame goes to the terminal through program.go and display.go.
package ui

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/watch"
	"agentwall/proc"
)

// Backend is what the dashboard shows and acts through.
type Backend interface {
	Watch(ctx context.Context, kind history.WatcherKind, publish func(model.Snapshot))
	Refresh()
	Actor
	Events() []model.Event
	Recent() model.Snapshot
	Changes(model.Session) (model.Changes, error)
	Postmortem(model.Death) (model.Postmortem, error)
	Usage(context.Context, model.UsageQuery) model.UsageReport
	Screen(model.Session) ([]string, error)
	Jump(model.Session) (*proc.Command, error)
}

// Options are the dashboard's settings.
type Options struct {
	ReadOnly bool
	// Detach resumes in a new window, and not in the dashboard's own terminal.
	Detach bool
	// ExitOnJump closes the dashboard after a jump, as a popup should.
	ExitOnJump bool
	// ASCII draws for a terminal that does not take UTF-8.
	ASCII bool
	// Label stands beside the host's name.
	Label string
	// State, if set, is where the list's order and grouping are remembered.
	State *history.Store
	// LastScan, if set, says when this machine's last scan ended. Refresh is the time between two.
	LastScan func() time.Time
	Refresh  time.Duration
}

// Run shows the dashboard until a person quits it or a signal ends it.
func Run(ctx context.Context, backend Backend, options Options) error {
	// Signals stay caught until we return, so that none cuts short an action that is under way.
	caught, release := context.WithCancel(context.Background())
	defer release()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watching, leave := context.WithCancelCause(ctx)
	defer leave(nil)

	screen, err := newDisplay(os.Stdin, os.Stdout)
	if err != nil {
		return err
	}
	defer screen.leave()
	d := newDashboard(ctx, backend, options)
	d.loadPreferences()
	defer d.preferences.save()
	var watcher sync.WaitGroup
	program, closed := newProgram(ctx, d, screen), make(chan struct{})
	d.terminal.relaySignals(caught, program, stop)
	if err := screen.enter(); err != nil {
		return err
	}
	d.jobs.rescue = func() {
		if cause := recover(); cause != nil {
			program.Kill()
			<-closed
			panic(cause)
		}
	}
	watcher.Go(func() {
		defer d.jobs.rescue()
		backend.Watch(watching, history.Dashboard, d.feed.Put)
	})
	_, err = program.Run()
	screen.leave()
	close(closed)
	if d.terminal.quitByKey {
		leave(watch.ErrQuit)
	}
	leave(nil)
	d.jobs.wait(os.Stderr)
	watcher.Wait()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}
