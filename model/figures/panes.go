package figures

import (
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

func (r *Reader) paneAround(result *rows.Result, p *world.Process) *tmux.Pane {
	return r.Panes.Around(result.World, p, slowRefresh)
}

// paneOf finds the pane that a session is shown in. For a daemon's session, that is the pane of its client.
// Unknown says that a pane may show the session, but that it cannot be told which.
func (r *Reader) paneOf(row *rows.Row, result *rows.Result) (pane *tmux.Pane, unknown bool) {
	around := func(id proc.Identity) *tmux.Pane { return r.paneAround(result, result.Find(id)) }
	if location := row.Location; row.Shared || location.Background && len(location.Possible) == 0 {
		return around(location.Terminal), slices.ContainsFunc(location.Possible, func(id proc.Identity) bool { return around(id) != nil })
	}
	for _, owner := range row.Owners {
		if pane := around(owner); pane != nil {
			return pane, false
		}
	}
	if row.SessionID == "" || row.Status != model.Live && len(row.Owners) == 0 {
		return nil, false
	}
	// A terminal that attached to a background worker names the session in its arguments.
	for _, p := range result.AgentProcesses {
		if p.Is(row.Agent) && !p.Plays(agents.Server) && p.Recognition.Conversation.SessionID == row.SessionID {
			return r.paneAround(result, p), false
		}
	}
	return nil, false
}
