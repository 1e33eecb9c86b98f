package scan

import (
	"time"

	"agentwall/locks/agents"
	"agentwall/model/world"
	"agentwall/proc/tmux"
)

// Panes caches the panes of each tmux server. The zero value is ready to use.
type Panes struct {
	bySocket map[string]listing
}

type listing struct {
	at    time.Time
	byPID map[int]tmux.Pane
}

// Forget drops every listing.
func (c *Panes) Forget() { c.bySocket = nil }

// Around finds the pane on whose terminal a process runs, from a listing no older than maxAge. It is nil if there is none.
func (c *Panes) Around(w *world.World, p *world.Process, maxAge time.Duration) *tmux.Pane {
	if p == nil {
		return nil
	}
	line := append([]*world.Process{p}, w.Ancestors(p)...)
	for i, top := range line[:len(line)-1] {
		if line[i+1].Boundary != agents.Multiplexer || top.TTY != p.TTY {
			continue
		}
		socket := tmux.SocketOf(top.Program.Env["TMUX"])
		if known, ok := c.bySocket[socket]; !ok || w.Time.Sub(known.at) > maxAge || top.Started.After(known.at) {
			c.list(socket, w.Time)
		}
		if pane, ok := c.bySocket[socket].byPID[top.PID]; ok {
			return &pane
		}
	}
	return nil
}

func (c *Panes) list(socket string, now time.Time) {
	fresh := listing{at: now}
	if tmux.Ours(socket) {
		fresh.byPID, _ = tmux.Server{Socket: socket}.Panes() // a server that does not answer shows no panes
	}
	if c.bySocket == nil {
		c.bySocket = map[string]listing{}
	}
	c.bySocket[socket] = fresh
}
