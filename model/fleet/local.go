package fleet

import (
	"context"
	"time"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/history"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// Local is the caller's own scope on this machine.
type Local struct {
	*act.Core
	// Interval is the time between two refreshes.
	Interval time.Duration
	// WithUsage makes Snapshot count tokens and cost too, which takes longer. Watch always does.
	WithUsage bool
}

// Snapshot scans once, and remembers the living sessions so that they can be resumed as they were launched.
func (l *Local) Snapshot() model.Snapshot {
	return l.once(func(result *rows.Result) model.Snapshot {
		snapshot := l.Show(result, scan.Full)
		if l.WithUsage {
			l.AddUsage(&snapshot, result)
		}
		return snapshot
	})
}

// States is Snapshot without what is only shown, such as ports, panes and projects.
func (l *Local) States() model.Snapshot { return l.once((*rows.Result).Snapshot) }

func (l *Local) once(show func(*rows.Result) model.Snapshot) model.Snapshot {
	l.CatchUp()
	result := l.Look(scan.Query{Depth: scan.Full})
	snapshot := show(result)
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

// Screen is what a session's window shows.
func (l *Local) Screen(row model.Session) ([]string, error) {
	window, err := row.OpenWindow()
	if err != nil {
		return nil, err
	}
	return window.Capture()
}

// Jump shows a session's window, or returns the command that attaches to it.
func (l *Local) Jump(row model.Session) (*proc.Command, error) {
	window, err := row.OpenWindow()
	if err != nil {
		return nil, err
	}
	return window.Jump()
}
