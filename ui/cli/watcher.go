package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/alert"
	"agentwall/model/alert/metrics"
	"agentwall/model/config"
	"agentwall/model/fleet"
	"agentwall/model/history"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// watcher is a run of watch.
type watcher struct {
	*app
	settings config.Alerts
	routes   []alert.Route
	desktop  alert.Desktop
	clicks   clicks
	// heartbeat has at most one route.
	heartbeat []alert.Route
	// events and warnings are the standard output and error while the watcher runs.
	events, warnings *outlet
	// printedEarly has the keys of the events that were printed before they were logged.
	printedEarly sync.Map
}

func (a *app) newWatcher(settings config.Alerts) (w *watcher, err error) {
	w = &watcher{app: a, settings: settings}
	w.routes, err = alert.Routes(settings, &w.desktop)
	if err == nil && settings.Heartbeat != "" {
		var beat alert.Route
		beat, err = alert.Heartbeat(settings.Heartbeat)
		w.heartbeat = []alert.Route{beat}
	}
	return w, err
}

func (w *watcher) warn(message string) {
	fmt.Fprintln(w.warnings, "agentwall:", safetext.Clean(message))
}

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
		} else if route.Doubt != "" {
			f.Detail, verdict = "sent, but "+route.Doubt, "sent"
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
	// With any other trouble in the state folder, the watcher goes on in memory.
	if err := w.local.Store.Check(); errors.Is(err, history.ErrLaterFormat) || errors.Is(err, locks.ErrLinkOut) {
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
		export = func(snapshot model.Snapshot, logged []model.Event) {
			scanned, _ := w.local.Progress.LastComplete()
			exporter.ObserveScan(scanned)
			exporter.Observe(snapshot, logged)
		}
	}
	ctx, cancel := untilSignal(ctx)
	defer cancel()
	// A watcher that sends alerts has work to do even when the reader of its output has gone.
	if len(w.routes) > 0 || len(w.heartbeat) > 0 || w.config.Metrics != "" {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	}
	w.warnings = newOutlet(w.errOut, func(int) {})
	defer w.warnings.Close()
	w.events = newOutlet(w.out, func(lines int) {
		w.warn("the output was blocked, so it lacks " + units.Count(lines, "event") + "; see `agentwall log`")
	})
	defer w.events.Close()
	w.clicks.actor, w.desktop.JumpFor = w.local, w.clicks.jumpFor
	defer model.RunOrAbandon(ctx, w.desktop.Close)
	model.RunOrAbandon(ctx, func() { w.watch(ctx, backend, export) })
	return nil
}

// watch alerts, prints and exports until ctx ends.
func (w *watcher) watch(ctx context.Context, backend *fleet.Fleet, export func(model.Snapshot, []model.Event)) {
	var all sync.WaitGroup
	defer all.Wait()
	// This starts first, because all that follows can hang on the state folder.
	watchdog := &alert.Watchdog{
		LastScan: w.local.Progress.LastComplete, Refresh: w.local.Interval, Routes: w.routes, Raised: w.logOwnAlert, Report: w.warn,
	}
	all.Go(func() { watchdog.Run(ctx) })
	alerter := alert.New(w.local.Store, w.settings, w.routes, w.warn)
	feed := w.local.Store.Feed()
	defer feed.Close()
	feed.Skip() // only what is logged from now on is printed

	snapshots, beats := model.NewLatest(), model.NewNudge()
	all.Go(func() { backend.Watch(ctx, history.Headless, snapshots.Put) })
	all.Go(func() { alerter.Deliver(ctx) })
	all.Go(func() { w.beat(ctx, beats) })
	w.greet()
	var known []model.Problem
	for {
		select {
		case <-ctx.Done():
			return
		case snapshot := <-snapshots:
			w.clicks.latest.Store(&snapshot)
			logged, _ := feed.Next()
			alerter.Observe(snapshot, logged)
			raised, _ := feed.Next()
			// A mass death may have been logged between the two reads.
			if len(raised) > 0 {
				alerter.Observe(snapshot, raised)
			}
			logged = slices.Concat(logged, raised)
			export(snapshot, logged)
			w.printLogged(logged)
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

// logOwnAlert prints an alert of the watchdog at once, and logs it whenever the state folder allows.
func (w *watcher) logOwnAlert(event model.Event) {
	w.printedEarly.Store(event.Key, true)
	_ = printJSONLine(w.events, event) // an outlet takes every line
	go func() {
		if err := w.local.Store.Append(event); err != nil {
			w.local.Store.LogLater(event)
		}
	}()
}

func (w *watcher) printLogged(events []model.Event) {
	for _, event := range events {
		if _, printed := w.printedEarly.LoadAndDelete(event.Key); !printed {
			_ = printJSONLine(w.events, event) // an outlet takes every line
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

// beat calls the heartbeat while this machine is being scanned. News from another host makes a snapshot too, and does not count.
func (w *watcher) beat(ctx context.Context, snapshots model.Nudge) {
	for _, route := range w.heartbeat {
		pulse := alert.Pulse{
			Route: route, Every: alert.HeartbeatEvery, LastScan: w.local.Progress.LastComplete, Refresh: w.local.Interval, Report: w.warn,
		}
		pulse.Run(ctx, snapshots)
	}
}
