package fleet

import (
	"context"
	"errors"
	"time"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/history"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/safetext"
	"agentwall/proc/tmux"
)

// ErrNoPane says that a session is shown in no tmux pane.
var ErrNoPane = errors.New("it is in no tmux pane")

// whyNoPane is the error for a session whose pane cannot be shown.
func whyNoPane(row model.Session) error {
	switch {
	case row.PaneUnknown:
		return errors.New("it cannot be told which tmux pane shows it")
	case row.Background:
		return errors.New("no terminal shows it: `" + row.Agent + " resume " + row.SessionID + "` opens it")
	}
	return ErrNoPane
}

// Local is the caller's own scope on this machine.
type Local struct {
	*act.Core
	// Interval is the time between two refreshes.
	Interval time.Duration
}

// Snapshot scans once, and remembers the living sessions so that they can be resumed as they were launched.
func (l *Local) Snapshot() model.Snapshot {
	l.CatchUp()
	result := l.Look(scan.Query{Depth: scan.Full})
	snapshot := l.Show(result, scan.Full)
	if err := l.Record(result); err != nil {
		snapshot.Problems = append(snapshot.Problems, model.Problem{Message: "nothing is being recorded: " + safetext.Clean(err.Error())})
	}
	return snapshot
}

// Watch publishes snapshots until ctx ends. It returns then even if a scan hangs.
func (l *Local) Watch(ctx context.Context, kind history.WatcherKind, publish func(model.Snapshot)) {
	model.RunOrAbandon(ctx, func() {
		_, _ = l.Recover() // a failure shows again, with its cause, at the next reap
		l.Engine.Watch(ctx, kind, l.Interval, publish)
	})
}

// Events are the latest of the history.
func (l *Local) Events() []model.Event { return l.Store.Recent() }

// Screen is what a session's pane shows.
func (l *Local) Screen(row model.Session) ([]string, error) {
	if row.Pane == nil || !tmux.Ours(row.Pane.Socket) {
		return nil, whyNoPane(row)
	}
	return tmux.Server{Socket: row.Pane.Socket}.Capture(row.Pane.ID)
}

// Jump shows a session's pane. If that is not on the server that we run in, it returns the command that attaches to it.
func (l *Local) Jump(row model.Session) (*proc.Command, error) {
	if row.Pane == nil || !tmux.Ours(row.Pane.Socket) {
		return nil, whyNoPane(row)
	}
	server := tmux.Server{Socket: row.Pane.Socket}
	if current, _ := tmux.Current(); current.Socket == server.Socket {
		return nil, server.Jump(row.Pane.ID)
	}
	argv, err := server.AttachArgv(row.Pane.ID)
	return &proc.Command{Argv: argv, Env: map[string]string{"TMUX": ""}}, err
}
