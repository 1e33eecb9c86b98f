package scan

import (
	"maps"
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

// Panes caches the panes of each tmux server. The zero value is ready to use.
type Panes struct {
	bySocket map[string]listing
	screens  map[proc.Identity]screen
}

type screen struct {
	at    time.Time
	lines []string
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
		socket := tmux.SocketOf(tmuxVariable(line[:i+1]))
		if known, ok := c.bySocket[socket]; !ok || w.Time.Sub(known.at) > maxAge || top.Started.After(known.at) {
			c.list(socket, w.Time)
		}
		if pane, ok := c.bySocket[socket].byPID[top.PID]; ok {
			return &pane
		}
	}
	return nil
}

// tmuxVariable is TMUX as the outermost of these processes shows it. macOS hides the environment of its own shells.
func tmuxVariable(inPane []*world.Process) string {
	for _, p := range slices.Backward(inPane) {
		if value := p.Program.Env["TMUX"]; value != "" {
			return value
		}
	}
	return ""
}

// screenRefresh is how long what a pane showed is trusted.
const screenRefresh = 900 * time.Millisecond

// Screen is what the pane of a process shows, or nil.
func (c *Panes) Screen(w *world.World, p *world.Process) []string {
	pane := c.Around(w, p, time.Minute)
	if pane == nil {
		return nil
	}
	maps.DeleteFunc(c.screens, func(_ proc.Identity, s screen) bool { return w.Time.Sub(s.at).Abs() > screenRefresh })
	if _, known := c.screens[p.Identity]; !known {
		if c.screens == nil {
			c.screens = map[proc.Identity]screen{}
		}
		lines, _ := tmux.Server{Socket: pane.Socket}.Capture(pane.ID) // a pane that has gone shows nothing
		c.screens[p.Identity] = screen{w.Time, lines}
	}
	return c.screens[p.Identity].lines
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
