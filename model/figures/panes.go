package figures

import (
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/terminal"
	"agentwall/proc/tmux"
)

func (r *Reader) paneAround(result *rows.Result, p *world.Process) *tmux.Pane {
	return r.Panes.Around(result.World, p, slowRefresh)
}

// terminalAround goes by the process table alone, and so costs no call of any terminal.
func terminalAround(result *rows.Result, p *world.Process) *terminal.Terminal {
	if p == nil || p.TTY == 0 {
		return nil
	}
	var line []terminal.Process
	for _, member := range append([]*world.Process{p}, result.Ancestors(p)...) {
		line = append(line, terminal.Process{Process: &member.Process, Program: &member.Program})
	}
	return terminal.Identify(line)
}

// setTerminal fills in where a session is shown. Of several processes, one in tmux comes first, and then one that can be jumped to.
func (r *Reader) setTerminal(s *model.Session, row *rows.Row, result *rows.Result) {
	certain, possible := shownBy(row, result)
	for _, id := range certain {
		p := result.Find(id)
		pane, around := r.paneAround(result, p), terminalAround(result, p)
		if pane != nil {
			s.Pane, s.Terminal = pane, around
			return
		}
		if around != nil && !s.HasWindow() {
			s.Terminal = around
		}
	}
	s.TerminalUnknown = s.Terminal == nil && len(possible) > 0
	// A tmux server that does not answer leaves its panes unknown too.
	s.PaneUnknown = s.Terminal != nil && s.Terminal.Kind == terminal.Tmux ||
		s.TerminalUnknown && slices.ContainsFunc(possible, func(id proc.Identity) bool { return r.paneAround(result, result.Find(id)) != nil })
}

// shownBy lists the processes whose terminals show a session, and those that only may. For a daemon's session they are its clients.
func shownBy(row *rows.Row, result *rows.Result) (certain, possible []proc.Identity) {
	if location := row.Location; row.Shared || location.Background && len(location.Possible) == 0 {
		return []proc.Identity{location.Terminal}, location.Possible
	}
	certain = slices.Clone(row.Owners)
	if row.SessionID == "" || row.Status != model.Live && len(row.Owners) == 0 {
		return certain, nil
	}
	// A terminal that attached to a background worker names the session in its arguments.
	for _, p := range result.AgentProcesses {
		if p.Is(row.Agent) && !p.Plays(agents.Server) && p.Recognition.Conversation.SessionID == row.SessionID {
			certain = append(certain, p.Identity)
		}
	}
	return certain, nil
}
