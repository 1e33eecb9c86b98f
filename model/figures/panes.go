package figures

import (
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/world"
	"agentwall/proc/tmux"
)

func (r *Reader) paneAround(result *rows.Result, p *world.Process) *tmux.Pane {
	return r.Panes.Around(result.World, p, slowRefresh)
}

// paneOf finds the pane that a session is shown in. For a daemon's thread, that is the pane of its client.
func (r *Reader) paneOf(row *rows.Row, result *rows.Result) *tmux.Pane {
	if row.Status != model.Live && len(row.Owners) == 0 {
		return nil
	}
	for _, owner := range row.Owners {
		if !row.Shared {
			if pane := r.paneAround(result, result.Find(owner)); pane != nil {
				return pane
			}
		}
	}
	for _, p := range result.AgentProcesses {
		if row.SessionID != "" && p.Is(row.Agent) && !p.Plays(agents.Server) && p.Sighting.Conversation.SessionID == row.SessionID {
			return r.paneAround(result, p)
		}
	}
	return r.paneAround(result, soleClient(row, result))
}

// soleClient is the only terminal in the folder of a daemon's only thread there. It is a guess, and directs no action.
func soleClient(row *rows.Row, result *rows.Result) (client *world.Process) {
	cwd := row.Conversation.Cwd
	if !row.Shared || cwd == "" {
		return nil
	}
	for i := range result.Rows {
		if other := &result.Rows[i]; other.ID != row.ID && other.Shared && other.Agent == row.Agent && other.Conversation.Cwd == cwd {
			return nil
		}
	}
	for _, p := range result.AgentProcesses {
		if !isClient(p, row.Agent) || result.Cwd[p.PID] != cwd || showsOwnSession(p, result) {
			continue
		}
		// A launcher and the program under it are one terminal.
		if p.Sighting.Conversation.SessionID != "" || client != nil && client.TTY != p.TTY {
			return nil
		}
		client = p
	}
	return client
}

func isClient(p *world.Process, agent string) bool {
	return p.Is(agent) && p.Plays(agents.Helper) && !p.Sighting.Conversation.Headless && p.TTY != 0 && p.InScope
}

// showsOwnSession reports that the terminal of a process shows a session that needs no daemon.
func showsOwnSession(p *world.Process, result *rows.Result) bool {
	return slices.ContainsFunc(result.AgentProcesses, func(other *world.Process) bool {
		s := result.ConversationOf(other.Identity, p.Agent.Name())
		return other.TTY == p.TTY && s != nil && !s.Shared
	})
}
