package alert

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"agentwall/model"
	"agentwall/model/config"
)

const (
	// HeartbeatEvery is how often the heartbeat address is called.
	HeartbeatEvery = time.Minute
	// scanAllowance is how much older than one refresh a scan may be, and still show that the watcher sees.
	scanAllowance = 5 * time.Second
	maxRedirects  = 10
)

// following follows redirects without telling the next server the address, which is a secret.
var following = &http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
	next.Header.Del("Referer")
	if len(before) > maxRedirects {
		return errors.New("it redirects without end")
	}
	return nil
}}

// Heartbeat is a route that only says that the watcher is there.
func Heartbeat(text string) (Route, error) {
	address, _, err := config.ParseURL(text)
	if err != nil {
		return Route{}, fmt.Errorf("--heartbeat: %w", err)
	}
	return Route{Name: "heartbeat " + address.Host, send: func(ctx context.Context, _ model.Event) error {
		return request(ctx, following, http.MethodGet, address, http.Header{}, nil)
	}}, nil
}

// Pulse calls a heartbeat by the clock, and falls silent while the watcher completes no scans.
type Pulse struct {
	Route Route
	Every time.Duration
	// LastScan and Refresh are as for a Watchdog.
	LastScan func() (at time.Time, obstacle string)
	Refresh  time.Duration
	Report   func(string)
}

// Run beats from the first snapshot until ctx ends. A beat that is held back goes with the first snapshot after a complete scan.
func (p Pulse) Run(ctx context.Context, snapshots model.Nudge) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-snapshots:
		}
		for p.sees() {
			next := time.Now().Add(p.Every)
			if err := p.Route.Send(ctx, model.Event{}); err != nil && ctx.Err() == nil {
				p.Report(p.Route.Name + " failed: " + err.Error())
			}
			if !sleep(ctx, time.Until(next)) {
				return
			}
		}
	}
}

func (p Pulse) sees() bool {
	at, _ := p.LastScan()
	return time.Since(at) <= p.Refresh+scanAllowance
}
