package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"agentwall/model/watch"
)

// untilSignal ends a context on a signal. Only Ctrl-C counts as a person's own wish.
func untilSignal(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	// Under nohup, a closed terminal must stay ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case received := <-signals:
			if received == syscall.SIGINT {
				cancel(watch.ErrQuit)
			}
			cancel(nil)
		case <-ctx.Done():
		}
		signal.Stop(signals)
	}()
	return ctx, func() { cancel(nil) }
}
