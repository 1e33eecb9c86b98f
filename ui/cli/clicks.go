package cli

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"agentwall/model"
	"agentwall/ui"
)

// clicks takes a person from a desktop notice to its session.
type clicks struct {
	actor  ui.Actor
	latest atomic.Pointer[model.Snapshot]
}

// jumpFor is for the first of an alert's sessions that has a window on this machine. It is nil if none has.
func (c *clicks) jumpFor(event model.Event) func() error {
	for _, session := range event.Sessions {
		if row := c.row(session); row.Via == "" && row.HasWindow() {
			return func() error { return c.jump(session) }
		}
	}
	return nil
}

// row is the session as it is now, which may be long after its alert. It is empty if the session has gone.
func (c *clicks) row(session model.EventSession) model.Session {
	if snapshot := c.latest.Load(); snapshot != nil {
		if i := slices.IndexFunc(snapshot.Sessions, func(row model.Session) bool { return row.Ref() == session.Ref() }); i >= 0 {
			return snapshot.Sessions[i]
		}
	}
	return model.Session{}
}

func (c *clicks) jump(session model.EventSession) error {
	row := c.row(session)
	window, err := row.OpenWindow()
	if err == nil {
		err = window.Show()
	}
	if err != nil {
		return fmt.Errorf("cannot jump to %s: %w", session.Name, err)
	}
	ui.MarkSeen(context.Background(), c.actor, row)
	return nil
}
