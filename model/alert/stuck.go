package alert

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/proc/units"
)

const (
	// stuckAfter is how late a scan may be before that is an alert.
	stuckAfter = 15 * time.Second
	stuckCheck = time.Second
)

// Watchdog raises an alert when the watcher no longer sees everything, and an all-clear when it does again.
// It shares nothing with the scans or the state folder, since either may be what hangs.
type Watchdog struct {
	// LastScan gives the time of the last complete scan, and what has kept later ones from being complete.
	LastScan func() (at time.Time, obstacle string)
	// Refresh is the time between two scans.
	Refresh time.Duration
	Routes  []Route
	// Raised is given each alert, and Report each failure to send one. Neither may block.
	Raised func(model.Event)
	Report func(string)

	last time.Time
	// late is counted in checks and not by the clock, so that a machine that slept raises nothing.
	late time.Duration
	open *model.Event
}

// Run checks on the scans until ctx ends.
func (d *Watchdog) Run(ctx context.Context) {
	var senders sync.WaitGroup
	defer senders.Wait()
	queues := make([]chan model.Event, len(d.Routes))
	for i, route := range d.Routes {
		queues[i] = make(chan model.Event, maxQueued)
		senders.Go(func() { d.deliver(ctx, route, queues[i]) })
	}
	for sleep(ctx, stuckCheck) {
		event := d.check(time.Now())
		if event == nil {
			continue
		}
		d.Raised(*event)
		for _, queue := range queues {
			select {
			case queue <- *event:
			default: // this route has been failing for a long time
			}
		}
	}
}

// check returns the alert that is due, if any.
func (d *Watchdog) check(now time.Time) *model.Event {
	at, obstacle := d.LastScan()
	if d.late += stuckCheck; !at.Equal(d.last) {
		d.last, d.late = at, 0
	}
	switch {
	case d.open == nil && d.late >= d.Refresh+stuckAfter:
		host, _ := os.Hostname()
		d.open = &model.Event{
			Time: model.At(now), Kind: model.EventAlert, Alert: model.AlertStuck, Host: host,
			Key:     fmt.Sprint("alert ", model.AlertStuck, " ", os.Getpid(), " ", now.UnixMilli()),
			Message: fmt.Sprintf("the watcher has completed no scan for %s, so it may miss a death: %s", units.Span(d.late), obstacle),
		}
		return d.open
	case d.open != nil && d.late == 0:
		event := *d.open
		event.Time, event.Alert, event.Key = model.At(now), model.AlertAllClear, "clear "+event.Key
		event.Message, d.open = "all clear: the watcher sees everything again", nil
		return &event
	}
	return nil
}

func (d *Watchdog) deliver(ctx context.Context, route Route, queue <-chan model.Event) {
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-queue:
			d.sendUntilTaken(ctx, route, event)
		}
	}
}

func (d *Watchdog) sendUntilTaken(ctx context.Context, route Route, event model.Event) {
	for retry := firstRetry; ; retry = min(2*retry, lastRetry) {
		err := route.Send(ctx, event)
		if err == nil || ctx.Err() != nil {
			return
		}
		d.Report(route.Name + " failed: " + err.Error())
		if isRefusal(err) || !sleep(ctx, max(retry, waitAskedBy(err))) {
			return
		}
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, span time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(span):
		return true
	}
}
