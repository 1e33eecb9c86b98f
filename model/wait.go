package model

import (
	"context"
	"time"
)

// ExitPatience is how long work may go on after it was told to end.
const ExitPatience = 2 * time.Second

// RunOrAbandon runs work that should return when ctx ends. A system call on a dead mount or a full pipe cannot be
// interrupted, so work that is still running ExitPatience after that is left behind.
func RunOrAbandon(ctx context.Context, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(ExitPatience):
	}
}
