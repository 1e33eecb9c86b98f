// Package metrics serves snapshots to Prometheus. Every label comes from a
// fixed list or from the user's own config, so no title, path or id can become one.
package metrics

import (
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"agentwall/locks"
	"agentwall/model"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("agentwall_"+name, help, labels, nil)
}

var (
	sessions   = describe("sessions", "Sessions and locks, by their owner's status and their state.", "host", "agent", "status", "state")
	flagged    = describe("flagged_sessions", "Sessions that carry a flag.", "host", "flag")
	down       = describe("down_sessions", "Sessions on reachable hosts that died in the last day and are still down.", "host")
	memory     = describe("memory_bytes", "Resident memory of the sessions' process trees and leftovers.", "host", "agent")
	cpu        = describe("cpu_cores", "CPU use of the sessions' process trees and leftovers.", "host", "agent")
	reachable  = describe("peer_reachable", "Whether another host or user is being heard from.", "peer")
	problems   = describe("problems", "Files, folders and peers that cannot be read or watched.")
	lastScan   = describe("last_scan_timestamp_seconds", "When the watcher last completed a scan of this host.")
	flags      = append([]model.Flag{model.Duplicate, model.Orphan, model.Leftovers, model.Expired, model.Pinned, model.StraySignal}, model.Troubles...)
	eventKinds = []model.EventKind{
		model.EventStart, model.EventEnd, model.EventDown, model.EventMassDeath, model.EventDuplicate, model.EventOrphan,
		model.EventAction, model.EventAlert, model.EventFence,
	}
)

// Exporter is a metrics endpoint.
type Exporter struct {
	agents []string
	latest atomic.Pointer[model.Snapshot]
	// scanned is the time of the last complete scan of this host, in Unix milliseconds.
	scanned atomic.Int64
	events  *prometheus.CounterVec
	server  *http.Server
}

// New returns an exporter that does not listen yet. Agents are the names that may be labels.
func New(agents []string) *Exporter {
	e := &Exporter{agents: agents}
	e.events = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "agentwall_events_total", Help: "Events recorded on this host since the watcher started.",
	}, []string{"kind"})
	for _, kind := range eventKinds {
		e.events.WithLabelValues(string(kind))
	}
	return e
}

// Listen serves /metrics. An address that names no host means loopback.
func (e *Exporter) Listen(address string) error {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if address == ":" {
		return errors.New("it needs a port")
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	registry, mux := prometheus.NewRegistry(), http.NewServeMux()
	registry.MustRegister(e)
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	e.server = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = e.server.Serve(listener) }() // it ends with Close
	return nil
}

// Close stops listening.
func (e *Exporter) Close() { _ = e.server.Close() }

// Observe takes a snapshot, and the events logged since the last.
func (e *Exporter) Observe(snapshot model.Snapshot, logged []model.Event) {
	e.latest.Store(&snapshot)
	for _, event := range logged {
		if slices.Contains(eventKinds, event.Kind) {
			e.events.WithLabelValues(string(event.Kind)).Inc()
		}
	}
}

// ObserveScan takes the time of the last complete scan. A snapshot's time will not do, since any peer's news advances it.
func (e *Exporter) ObserveScan(at time.Time) { e.scanned.Store(max(0, at.UnixMilli())) }

// Describe implements prometheus.Collector.
func (e *Exporter) Describe(out chan<- *prometheus.Desc) {
	e.events.Describe(out)
	for _, desc := range append([]*prometheus.Desc{sessions, flagged, down, memory, cpu, reachable, problems, lastScan}, spendingMetrics...) {
		out <- desc
	}
}

type series struct {
	desc   *prometheus.Desc
	labels string
}

type gauges map[series]float64

func (g gauges) add(desc *prometheus.Desc, value float64, labels ...string) {
	g[series{desc, strings.Join(labels, "\n")}] += value
}

func count(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func oneOf[T ~string](value T, known []T) string {
	if slices.Contains(known, value) {
		return string(value)
	}
	return "other"
}

// Collect implements prometheus.Collector.
func (e *Exporter) Collect(out chan<- prometheus.Metric) {
	e.events.Collect(out)
	s := e.latest.Load()
	if s == nil {
		return
	}
	g, hosts := gauges{}, []string{s.Host}
	g.add(problems, float64(len(s.Problems)))
	g.add(lastScan, float64(e.scanned.Load())/1000)
	for _, peer := range s.Peers {
		g.add(reachable, count(peer.Reachable), peer.Via)
		if peer.IsHost() {
			hosts = append(hosts, peer.Via)
		}
	}
	// What an alert rule watches is there even at zero.
	g.addRow(model.Session{}, s.Host, s.Time.Time)
	for _, row := range s.Sessions {
		host, agent := oneOf(row.Host, hosts), oneOf(row.Agent, e.agents)
		g.addRow(row, host, s.Time.Time)
		g.add(sessions, 1, host, agent, oneOf(row.Status, locks.Statuses), oneOf(row.State, model.States))
		g.add(memory, float64(row.RSS), host, agent)
		g.add(cpu, row.CPU/100, host, agent)
	}
	g.addSpending(s, e.agents)
	for key, value := range g {
		labels := strings.FieldsFunc(key.labels, func(r rune) bool { return r == '\n' })
		out <- prometheus.MustNewConstMetric(key.desc, prometheus.GaugeValue, value, labels...)
	}
}

func (g gauges) addRow(row model.Session, host string, now time.Time) {
	g.add(down, count(row.CountsAsDown(now)), host)
	for _, flag := range flags {
		g.add(flagged, count(row.Has(flag) && !row.Has(model.Unreachable)), host, string(flag))
	}
}
