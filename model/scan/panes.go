package scan

import (
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

type serverPanes struct {
	at    time.Time
	panes map[int]tmux.Pane
}

// paneOf finds the pane that a session is shown in. For a daemon's thread that is a client that names it.
func (p *pass) paneOf(row *Row) *tmux.Pane {
	for _, id := range row.Owners {
		if e := p.table.Find(id); e != nil && !row.Shared {
			if pane := p.paneAround(e, slowRefresh); pane != nil {
				return pane
			}
		}
	}
	for _, e := range p.sighted {
		f := p.factsOf(e)
		if row.Status == model.Live && row.SessionID != "" && f.is(row.Agent) && !f.plays(agents.Server) && f.sighting.Conversation.SessionID == row.SessionID {
			return p.paneAround(e, slowRefresh)
		}
	}
	if client := p.soleClient(row); client != nil {
		return p.paneAround(client, slowRefresh)
	}
	return nil
}

// soleClient is the only terminal in the folder of a daemon's only thread there. It is a guess, and directs no action.
func (p *pass) soleClient(row *Row) (client *proc.Entry) {
	cwd := row.Conversation.Cwd
	if !row.Shared || row.Status != model.Live || cwd == "" {
		return nil
	}
	for _, other := range p.rows {
		if other.ID != row.ID && other.Shared && other.Agent == row.Agent && other.Conversation.Cwd == cwd {
			return nil
		}
	}
	for _, e := range p.sighted {
		f := p.factsOf(e)
		if !f.is(row.Agent) || !f.plays(agents.Helper) || f.sighting.Conversation.Headless || e.TTY == 0 || !p.standingOf(e).inScope {
			continue
		}
		if proc.Cwd(e.PID) != cwd || p.ownsTerminal(e, row.Agent) {
			continue
		}
		// A launcher and the program under it are one terminal.
		if f.sighting.Conversation.SessionID != "" || client != nil && client.TTY != e.TTY {
			return nil
		}
		client = e
	}
	return client
}

// ownsTerminal reports that the terminal of a process shows a session that needs no daemon.
func (p *pass) ownsTerminal(e *proc.Entry, agent string) bool {
	return slices.ContainsFunc(p.sighted, func(other *proc.Entry) bool {
		row := p.conversationOf(other.Identity, agent)
		return other.TTY == e.TTY && row != nil && !row.Shared
	})
}

func (p *pass) paneTitle(e *proc.Entry) string {
	if pane := p.paneAround(e, time.Second); pane != nil {
		return pane.Title
	}
	return ""
}

// paneAround finds the pane whose terminal a process runs on, from a listing no older than maxAge.
func (p *pass) paneAround(e *proc.Entry, maxAge time.Duration) *tmux.Pane {
	line := append([]*proc.Entry{e}, p.table.Ancestors(e)...)
	for i, top := range line[:len(line)-1] {
		if p.factsOf(line[i+1]).boundary != agents.Multiplexer || top.TTY != e.TTY {
			continue
		}
		socket := tmux.SocketOf(top.Program.Env["TMUX"])
		server, known := p.display.servers[socket]
		if !known || p.now.Sub(server.at) > maxAge || top.Started.After(server.at) {
			if server = (serverPanes{at: p.now}); tmux.Ours(socket) {
				server.panes, _ = tmux.Server{Socket: socket}.Panes()
			}
			if p.display.servers == nil {
				p.display.servers = map[string]serverPanes{}
			}
			p.display.servers[socket] = server
		}
		if pane, ok := server.panes[top.PID]; ok {
			return &pane
		}
	}
	return nil
}

// locate gives one of several owners its own pane and state.
func (p *pass) locate(m *model.Member, claims []locks.Claim) {
	if e := p.table.Find(m.Identity); e != nil {
		m.Pane = p.paneAround(e, slowRefresh)
	}
	for _, c := range claims {
		if c.Owner == m.Identity && c.Role == "" {
			m.State = c.Activity.State
		}
	}
}
