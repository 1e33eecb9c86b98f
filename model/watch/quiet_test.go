package watch

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// calm is a watcher that is stepped by hand, beside sessions in which nothing happens. The first one's tool runs what it is told.
type calm struct {
	*proctest.Home
	t        *testing.T
	engine   *Engine
	session  proctest.Session
	tool     *proctest.Child
	result   *rows.Result
	snapshot model.Snapshot
}

func newCalm(t *testing.T) *calm {
	h := proctest.NewHome(t)
	c := &calm{Home: h, t: t, engine: engineOf(h)}
	proctest.Must(t, syscall.Mkfifo(h.Path("orders"), 0o600))
	c.session = h.Claude(proctest.Claude{Tool: `exec 3<>~/orders; echo $$ >~/tool; while read order <&3; do eval "$order"; done`})
	c.tool = h.AwaitPID("tool")
	for range 3 {
		h.Claude(proctest.Claude{})
	}
	// Processes of no session come and go all the while.
	h.Start("sh", "-c", "while :; do sleep .02; done")
	c.engine.BeginWatching(history.Gap{})
	proctest.Eventually(t, "a check can stand in for a scan", func() bool {
		c.scan()
		c.engine.last.changed = c.engine.last.changed.Add(-calmAfter)
		// The next scan must find nothing new either, or the wait would start again.
		c.scan()
		return c.renew()
	})
	return c
}

func (c *calm) scan() {
	c.result = c.engine.Look(scan.Query{})
	c.snapshot = c.engine.Show(c.result, scan.Tick)
	proctest.Must(c.t, c.engine.Record(c.result))
}

func (c *calm) renew() bool { return c.engine.renew(&c.snapshot, c.result.World, time.Hour) }

func (c *calm) order(script string) { c.Write("orders", script+"\n") }

func (c *calm) await(child *proctest.Child, what string, holds func(proc.Process) bool) {
	proctest.Eventually(c.t, what, func() bool {
		p, _ := proc.Lookup(child.PID)
		return holds(p)
	})
}

func TestAnyChangeToASessionEndsTheCalm(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	changes := map[string]func(c *calm){
		"a transcript grows": func(c *calm) {
			c.Write(proctest.Transcript(".claude", c.Path("proj"), c.session.ID), `{"type":"user","message":{"content":"go on"}}`+"\n")
		},
		"a tool starts a child": func(c *calm) {
			c.order("env -i sleep 600 & echo $! >~/child")
			c.AwaitPID("child")
		},
		"a tool leaves a process with no mark and no parent": func(c *calm) {
			c.order("(env -i sleep 600 & echo $! >~/child)")
			c.await(c.AwaitPID("child"), "it has lost its parent", func(p proc.Process) bool { return p.PPID == 1 && p.Comm == "sleep" })
		},
		"a tool becomes another program": func(c *calm) {
			c.order("exec sleep 600")
			c.await(c.tool, "it is sleep", func(p proc.Process) bool { return p.Comm == "sleep" })
		},
		"a tool ends": func(c *calm) { c.tool.Kill() },
		"an owner is suspended": func(c *calm) {
			c.session.Signal(syscall.SIGSTOP)
			c.await(c.session.Child, "it has stopped", func(p proc.Process) bool { return p.Stopped })
		},
		"an owner dies":        func(c *calm) { c.session.Kill() },
		"another agent starts": func(c *calm) { c.Claude(proctest.Claude{}) },
		"another agentwall writes to the ledger": func(c *calm) {
			_, err := engineOf(c.Home).Ledger.Write(ledger.Pinned{Session: find(c.result.Rows, c.session.RowID).ForLedger()})
			proctest.Must(c.t, err)
		},
		"a plan has scanned":       func(c *calm) { c.engine.Look(scan.Query{Depth: scan.Fresh}) },
		"the watcher was held up":  func(c *calm) { c.engine.NotePause(world.Pause{From: c.result.Time, To: time.Now()}) },
		"the last scan is too old": func(c *calm) { c.result.Time = c.result.Time.Add(-longestQuiet); c.engine.last.changed = time.Time{} },
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			c := newCalm(t)
			if change(c); c.renew() {
				t.Error("the last snapshot was shown again")
			}
		})
	}
}

func TestAWatcherGoesOnScanningForAWhileAfterAChange(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	c := newCalm(t)
	c.tool.Kill()
	for range 3 {
		if c.scan(); c.renew() {
			t.Fatal("the last snapshot was shown again")
		}
	}
}

func TestFiguresStayCurrentWhileItIsCalm(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	c := newCalm(t)
	shown := c.snapshot
	before := findSession(shown.Sessions, c.session.RowID)
	before.Processes = slices.Clone(before.Processes)
	// A tool that only computes and grows is no news.
	c.order(`x=a; while [ ${#x} -lt 4000000 ]; do x=$x$x; done; while :; do :; done`)
	proctest.Eventually(t, "the session is busy and larger", func() bool {
		if c.result.Time = time.Now(); !c.renew() {
			t.Fatal("a scan was asked for")
		}
		row := findSession(c.snapshot.Sessions, c.session.RowID)
		return row.CPU > before.CPU && row.RSS > before.RSS+2<<20
	})
	if !c.snapshot.Time.After(shown.Time.Time) {
		t.Errorf("the snapshot's time is still %v", c.snapshot.Time)
	}
	sameFigures := func(a, b model.Member) bool { return a.RSS == b.RSS && a.CPU == b.CPU }
	if now := findSession(shown.Sessions, c.session.RowID); now.RSS != before.RSS || !slices.EqualFunc(now.Processes, before.Processes, sameFigures) {
		t.Error("a snapshot was changed after it had been published")
	}
}
