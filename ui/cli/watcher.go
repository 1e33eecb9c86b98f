package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/alert"
	"agentwall/model/alert/metrics"
	"agentwall/model/config"
	"agentwall/model/history"
	"agentwall/proc/safetext"
)

// watcher is a run of watch.
type watcher struct {
	*app
	settings config.Alerts
	routes   []alert.Route
	// heartbeat has at most one route.
	heartbeat []alert.Route
}

func (a *app) newWatcher(settings config.Alerts) (w *watcher, err error) {
	w = &watcher{app: a, settings: settings}
	w.routes, err = alert.Routes(settings)
	if err == nil && settings.Heartbeat != "" {
		var beat alert.Route
		beat, err = alert.Heartbeat(settings.Heartbeat)
		w.heartbeat = []alert.Route{beat}
	}
	return w, err
}

func (w *watcher) warn(message string) { fmt.Fprintln(w.errOut, "agentwall:", safetext.Clean(message)) }

func (w *watcher) test(ctx context.Context) error {
	routes := slices.Concat(w.routes, w.heartbeat)
	if len(routes) == 0 {
		return usage("there is no route to try",
			"give --webhook, --alert-command, --desktop, --bell or --tmux, or set them under [alerts] in the config")
	}
	host, _ := os.Hostname()
	event := model.Event{
		Time: model.At(time.Now()), Kind: model.EventAlert, Alert: model.AlertTest, Host: host,
		Message: "this is a test of agentwall's alerts",
	}
	var findings []finding
	for _, route := range routes {
		f, verdict := finding{Name: route.Name, OK: true, Detail: "delivered"}, "ok"
		if err := route.Send(ctx, event); err != nil {
			f.OK, f.Detail, verdict = false, safetext.Clean(err.Error()), "failed"
		}
		findings = append(findings, f)
		if !w.json {
			fmt.Fprintf(w.out, "%-6s %s: %s\n", verdict, f.Name, f.Detail)
		}
	}
	if w.json {
		_ = printJSON(w.out, findings)
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return !f.OK }) {
		return &failure{exitFailed, "not every route works", "mend it, and try again"}
	}
	return nil
}

func (w *watcher) run(ctx context.Context) error {
	backend, err := w.backend(showing)
	if err != nil {
		return err
	}
	if err := w.local.Store.Check(); err != nil {
		return failed(err, "")
	}
	export := func(model.Snapshot, []model.Event) {}
	if w.config.Metrics != "" {
		names := builtin.Names()
		for _, source := range w.config.Sources {
			names = append(names, source.Name)
		}
		exporter := metrics.New(names)
		if err := exporter.Listen(w.config.Metrics); err != nil {
			return failed(fmt.Errorf("--metrics: %w", err),
				"give --metrics a port that is free, as :PORT; another watcher may have this one")
		}
		defer exporter.Close()
		export = exporter.Observe
	}
	ctx, cancel := untilSignal(ctx)
	defer cancel()
	alerter := alert.New(w.local.Store, w.settings, w.routes, w.warn)
	feed := w.local.Store.Feed()
	defer feed.Close()
	_, _ = feed.Next() // only what is logged from now on is printed

	snapshots, beats := model.NewLatest(), model.NewNudge()
	var all sync.WaitGroup
	defer all.Wait()
	all.Go(func() { backend.Watch(ctx, history.Headless, snapshots.Put) })
	all.Go(func() { alerter.Deliver(ctx) })
	all.Go(func() { w.beat(ctx, beats) })
	w.greet()
	var known []model.Problem
	for {
		select {
		case <-ctx.Done():
			return nil
		case snapshot := <-snapshots:
			logged, _ := feed.Next()
			alerter.Observe(snapshot, logged)
			raised, _ := feed.Next()
			// A mass death may have been logged between the two reads.
			if len(raised) > 0 {
				alerter.Observe(snapshot, raised)
			}
			logged = slices.Concat(logged, raised)
			export(snapshot, logged)
			w.print(logged)
			for _, problem := range snapshot.Problems {
				if !slices.Contains(known, problem) {
					w.warn(problem.String())
				}
			}
			known = snapshot.Problems
			beats.Send()
		}
	}
}

// greet tells a person at a terminal that the silence is a watcher at work.
func (w *watcher) greet() {
	var names []string
	for _, route := range w.routes {
		names = append(names, route.Name)
	}
	where := "no route is set, so alerts are only printed"
	if len(names) > 0 {
		where = "alerts go to " + strings.Join(names, ", ")
	}
	if isTerminal(w.out) {
		w.warn("watching until Ctrl-C; " + where)
	}
}

// beat calls the heartbeat only after a scan, so that a watcher that hangs falls silent too.
func (w *watcher) beat(ctx context.Context, scanned model.Nudge) {
	for _, route := range w.heartbeat {
		for due := time.Now(); ; {
			select {
			case <-ctx.Done():
				return
			case <-scanned:
			}
			if time.Now().After(due) {
				due = time.Now().Add(alert.HeartbeatEvery)
				if err := route.Send(ctx, model.Event{}); err != nil && ctx.Err() == nil {
					w.warn(route.Name + " failed: " + err.Error())
				}
			}
		}
	}
}
